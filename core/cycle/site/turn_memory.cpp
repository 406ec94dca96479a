#include "core/cycle/site/turn_memory.h"

#include <algorithm>
#include <tuple>

namespace runorder {

TurnMemory::TurnMemory(const std::vector<QueueTurn>& saved, Names& names) {
  for (const QueueTurn& turn : saved) {
    records_[names.intern(turn.queue)] = {turn.turn, turn.last_start, turn.starts_in_that_second};
    latest_turn_ = std::max(latest_turn_, turn.turn);
  }
}

std::vector<QueueTurn> TurnMemory::save(const Names& names) const {
  std::vector<QueueTurn> saved;
  for (const auto& [name, record] : records_) {
    if (record.turn > 0) {
      saved.push_back(
          {names.text(name), record.turn, record.last_start, record.starts_in_that_second});
    }
  }
  return saved;
}

void TurnMemory::begin(const std::vector<QueuePlan>& queues) {
  rows_.clear();
  for (const QueuePlan& queue : queues) {
    rows_.push_back({&records_[queue.name]});
  }
}

void TurnMemory::see_start(std::uint32_t queue, Time start) {
  Row& row = rows_[queue];
  if (start > row.last_start) {
    row.last_start = start;
    row.starts_in_that_second = 0;
  }
  row.starts_in_that_second += start == row.last_start ? 1 : 0;
}

// Start times are whole seconds. Within one, a queue with more new starts was served in a later
// round, and within a round the queues came in the order of their earlier turns.
void TurnMemory::note_seen_starts() {
  const auto new_starts = [](const Row& row) -> std::int64_t {
    const Record& known = *row.record;
    const std::int64_t seen = row.starts_in_that_second;
    if (row.last_start == known.last_start) {
      return seen - known.starts_in_that_second;
    }
    return row.last_start > known.last_start ? seen : 0;
  };
  served_.clear();
  for (std::uint32_t queue = 0; queue < rows_.size(); ++queue) {
    if (new_starts(rows_[queue]) > 0) {
      served_.push_back(queue);
    }
  }
  std::ranges::sort(served_, {}, [&](std::uint32_t queue) {
    const Row& row = rows_[queue];
    return std::tuple(row.last_start, new_starts(row), row.record->turn, queue);
  });
  for (const std::uint32_t queue : served_) {
    const Row& row = rows_[queue];
    *row.record = {++latest_turn_, row.last_start, row.starts_in_that_second};
  }
}

}  // namespace runorder
