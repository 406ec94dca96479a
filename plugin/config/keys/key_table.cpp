#include "plugin/config/keys/key_table.h"

#include <algorithm>

#include "core/text/quote.h"

namespace runorder::config {
namespace {

struct ForeignKey {
  std::string_view theirs;
  std::string_view ours;
};

// Names that people bring from PBS and AWS Batch.
constexpr std::array foreign_keys{
    ForeignKey{"job_sort_key", "sort_keys"},
    ForeignKey{"job_sort_formula", "formula"},
    ForeignKey{"strict_fifo", "strict_per_queue"},
    ForeignKey{"preemptive_sched", "express_queues"},
    ForeignKey{"primetime_prefix", "prime_queue_prefix"},
    ForeignKey{"nonprimetime_prefix", "non_prime_queue_prefix"},
    ForeignKey{"dedicated_prefix", "dedicated_queue_prefix"},
    ForeignKey{"dedicated_time", "dedicated_windows"},
    ForeignKey{"max_starve", "max_wait_seconds"},
    ForeignKey{"fairshare_entity", "share_by"},
    ForeignKey{"fairshare_usage_res", "usage"},
    ForeignKey{"fairshare_decay_time", "decay_seconds"},
    ForeignKey{"fairshare_decay_factor", "decay_factor"},
    ForeignKey{"shareDistribution", "shares"},
    ForeignKey{"shareIdentifier", "id"},
    ForeignKey{"policy", "fair_share"},
};

bool is_among(std::string_view key, Choices known) {
  return std::ranges::find(known, key) != known.end();
}

}  // namespace

void refuse_unknown_keys(const Value& group, Choices known) {
  for (const Value& member : group.members()) {
    if (is_among(member.key(), known)) {
      continue;
    }
    const auto* foreign = std::ranges::find(foreign_keys, member.key(), &ForeignKey::theirs);
    const bool translates = foreign != foreign_keys.end() && is_among(foreign->ours, known);
    member.fail("unknown key " + excerpt(member.key()),
                remedy_for_unknown(translates ? foreign->ours : member.key(), known));
  }
}

void for_each_period(const Value& option, const std::function<void(const Value&, Period)>& read) {
  constexpr std::array<std::string_view, 2> keys{"prime", "non_prime"};
  if (option.is_group()) {
    refuse_unknown_keys(option, keys);
  }
  for (const Period period : both_periods) {
    const auto key = keys.at(static_cast<std::size_t>(period));
    if (const auto value = option.is_group() ? option.find(key) : option) {
      read(*value, period);
    }
  }
}

void UniqueNames::add(const Value& name) {
  const auto [entry, is_new] =
      entries_.try_emplace(name.text(), Entry{entries_.size(), name.line()});
  if (!is_new) {
    name.fail(
        excerpt(name.text()) + " is already listed on line " + std::to_string(entry->second.line),
        "list it once");
  }
}

std::optional<std::size_t> UniqueNames::find(std::string_view name) const {
  const auto entry = entries_.find(name);
  return entry == entries_.end() ? std::nullopt : std::optional{entry->second.position};
}

}  // namespace runorder::config
