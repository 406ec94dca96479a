#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/harness/frame/command.h"
#include "hooks/harness/snapshot/snapshot.h"

namespace runorder::harness {

Option rank_option();
// Reads the operand SNAPSHOT into a table for the instance.
Snapshot load_snapshot(const Arguments& arguments, host::Instance& instance);

// One cycle over SNAPSHOT, in the mode that --rank asks for, seen job by job. A job in several
// queues has several rows, and one stands for it: the one that started, else the first one tried.
class CycleReport {
 public:
  CycleReport(const Arguments& arguments, host::Instance& instance);
  CycleReport(const CycleReport&) = delete;
  CycleReport& operator=(const CycleReport&) = delete;

  const Snapshot& snapshot() const { return snapshot_; }
  const runorder_result& result() const { return result_; }
  bool is_ranking() const { return mode_ == RUNORDER_MODE_RANK; }

  // The jobs tried, in order, or the ranking.
  const std::vector<std::uint32_t>& order() const { return order_; }
  std::span<const std::uint32_t> started() const {
    return {result_.started, result_.started_count};
  }
  std::span<const runorder_top_job> top_jobs() const {
    return {result_.top_jobs, result_.top_job_count};
  }
  // Every job that neither runs, has finished nor starts, in the snapshot's order.
  const std::vector<std::uint32_t>& waiting() const { return waiting_; }

  bool stands_for_job(std::uint32_t row) const { return stands_for_job_[row]; }
  bool starts(std::uint32_t row) const { return result_.reasons[row] == RUNORDER_REASON_STARTED; }
  bool is_held_back(std::uint32_t row) const { return is_ranking() && result_.hold_back[row] != 0; }
  const char* reason(std::uint32_t row) const;
  // Valid until the next call on the instance.
  std::string_view message(std::uint32_t row) const { return instance_.describe_job(row); }

 private:
  void choose_rows();

  host::Instance& instance_;
  Snapshot snapshot_;
  runorder_mode mode_;
  runorder_result result_;
  std::vector<bool> stands_for_job_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> waiting_;
};

}  // namespace runorder::harness
