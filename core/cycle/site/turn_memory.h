#pragma once

#include <map>
#include <vector>

#include "core/model/names.h"
#include "core/model/saved_state.h"
#include "core/order/queue_plan.h"

namespace runorder {

// Remembers which queues were served last, so that round robin can resume after them.
class TurnMemory {
 public:
  TurnMemory() = default;
  TurnMemory(const std::vector<QueueTurn>& saved, Names& names);
  std::vector<QueueTurn> save(const Names& names) const;

  // The other calls take rows of these queues.
  void begin(const std::vector<QueuePlan>& queues);
  std::uint64_t turn_of(std::uint32_t queue) const { return rows_[queue].record->turn; }
  void note_served(std::uint32_t queue) { rows_[queue].record->turn = ++latest_turn_; }

  // A host that takes a ranking reports no starts, so they are read from its jobs' start times.
  void see_start(std::uint32_t queue, Time start);
  void note_seen_starts();

 private:
  struct Record {
    std::uint64_t turn = 0;
    Time last_start = 0;
    std::uint32_t starts_in_that_second = 0;
  };
  struct Row {
    Record* record = nullptr;
    Time last_start = 0;
    std::uint32_t starts_in_that_second = 0;
  };

  std::map<Name, Record> records_;
  std::uint64_t latest_turn_ = 0;
  std::vector<Row> rows_;
  std::vector<std::uint32_t> served_;
};

}  // namespace runorder
