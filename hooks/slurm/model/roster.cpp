#include "hooks/slurm/model/roster.h"

#include <algorithm>

namespace runorder::slurm {
namespace {

// Refused submissions use up ids.
constexpr std::uint32_t widest_gap = 1024;

bool lists(std::span<const Roster::Entry> entries, std::uint32_t id) {
  return std::ranges::binary_search(entries, id, {}, &Roster::Entry::id);
}

}  // namespace

void Roster::add_newcomers(const Find& find) {
  std::vector<Entry> newcomers;
  const auto place = std::ranges::upper_bound(entries_, newest_, {}, &Entry::id);
  // Once the count has wrapped, old jobs lie ahead.
  const std::span<const Entry> ahead(place, entries_.end());
  for (std::uint32_t id = newest_ + 1; id != 0 && id - newest_ <= widest_gap; ++id) {
    const void* address = find(id);
    if (address == nullptr || lists(ahead, id)) continue;
    newcomers.push_back({.id = id, .address = address});
    newest_ = id;
  }
  const bool is_in_order = ahead.empty() || ahead.front().id > newest_;
  entries_.insert(place, newcomers.begin(), newcomers.end());
  if (!is_in_order) std::ranges::sort(entries_, {}, &Entry::id);
}

void Roster::replace(std::vector<Entry> all) {
  std::ranges::sort(all, {}, &Entry::id);
  const auto newest = std::find_if(all.rbegin(), all.rend(),
                                   [&](const Entry& entry) { return !lists(entries_, entry.id); });
  if (newest != all.rend()) newest_ = newest->id;
  entries_ = std::move(all);
}

void Roster::drop_gone() {
  std::erase_if(entries_, [](const Entry& entry) { return entry.address == nullptr; });
}

void Roster::forget_place(std::uint32_t id) {
  const auto found = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
  if (found != entries_.end() && found->id == id) found->place = nowhere;
}

void Roster::forget_next_slice() {
  slice_ = (slice_ + 1) % slices;
  for (Entry& entry : entries_) {
    if (entry.id % slices == slice_) entry.place = nowhere;
  }
}

void Roster::forget_places() {
  for (Entry& entry : entries_) entry.place = nowhere;
}

}  // namespace runorder::slurm
