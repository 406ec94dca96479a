#include "core/shares/flat/linear_history.h"

#include <algorithm>
#include <bit>

namespace runorder {
namespace {

Seconds cell_seconds_of(Seconds window) {
  constexpr Seconds cells = 32;
  return std::max<Seconds>((window + cells - 1) / cells, 1);
}

double mean_after(const UsageSlice& slice, Time time) {
  return static_cast<double>(slice.from - time) + slice.mean_offset_seconds;
}

}  // namespace

LinearHistory::LinearHistory(std::vector<UsageSlice> slices) : slices_(std::move(slices)) {
  recount();
}

void LinearHistory::count(const UsageSlice& slice) {
  amount_ += slice.amount;
  moment_ += slice.amount * mean_after(slice, origin_);
  last_used_ = std::max(last_used_, slice.until);
}

// Summing afresh, and never subtracting, keeps rounding errors from building up over the years.
void LinearHistory::recount() {
  amount_ = moment_ = 0;
  last_used_ = std::numeric_limits<Time>::min();
  origin_ = slices_.empty() ? 0 : slices_.front().from;
  for (const UsageSlice& slice : slices_) {
    count(slice);
  }
}

void LinearHistory::prepare(Time from, Time now, Seconds window) {
  const Time start = now - window;
  if (!slices_.empty() && slices_.front().until <= start) {
    std::erase_if(slices_, [&](const UsageSlice& slice) { return slice.until <= start; });
    recount();
  }
  const auto cells = (now - std::max(from, start)) / cell_seconds_of(window) + 2;
  slices_.reserve(std::bit_ceil(slices_.size() + static_cast<std::size_t>(cells)));
}

void LinearHistory::add(Time from, Time until, double rate, Time now, Seconds window) {
  const Seconds cell_seconds = cell_seconds_of(window);
  from = std::max(from, now - window);
  if (slices_.empty()) {
    origin_ = from;
  }
  for (Time cell = from - from % cell_seconds; from < until; from = cell += cell_seconds) {
    const Time end = std::min(until, cell + cell_seconds);
    const auto seconds = static_cast<double>(end - from);
    add_in_cell({from, end, rate * seconds, seconds / 2}, cell, cell_seconds);
  }
}

void LinearHistory::add_in_cell(const UsageSlice& piece, Time cell_start, Seconds cell_seconds) {
  count(piece);
  auto after = slices_.end();
  while (after != slices_.begin() && std::prev(after)->from >= cell_start + cell_seconds) {
    --after;
  }
  if (after == slices_.begin() || std::prev(after)->from < cell_start) {
    slices_.insert(after, piece);
    return;
  }
  UsageSlice& slice = *std::prev(after);
  const Time from = std::min(slice.from, piece.from);
  const double amount = slice.amount + piece.amount;
  const double moment =
      slice.amount * mean_after(slice, from) + piece.amount * mean_after(piece, from);
  slice = {from, std::max(slice.until, piece.until), amount, amount > 0 ? moment / amount : 0};
}

void LinearHistory::shift_back(Seconds seconds) {
  for (UsageSlice& slice : slices_) {
    slice.from -= seconds;
    slice.until -= seconds;
  }
  recount();
}

double LinearHistory::weighted(Time now, Seconds window) const {
  const Time start = now - window;
  if (window == 0 || !reaches_past(start)) {
    return 0;
  }
  double moment = moment_ + amount_ * static_cast<double>(origin_ - start);
  for (const UsageSlice& slice : slices_) {
    if (slice.from >= start) {
      break;
    }
    // Of a slice that is leaving the window, only the part inside counts, taken as evenly spread.
    const auto inside = static_cast<double>(std::max<Seconds>(slice.until - start, 0));
    const auto length = static_cast<double>(std::max<Seconds>(slice.until - slice.from, 1));
    moment += slice.amount * (inside / length * inside / 2 - mean_after(slice, start));
  }
  return std::clamp(moment / static_cast<double>(window), 0.0, amount_);
}

}  // namespace runorder
