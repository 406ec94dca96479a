#include "hooks/harness/ordering/cycle_report.h"

namespace runorder::harness {

Option rank_option() {
  return {"rank", "", "Rank every job as if those ahead had started, as for Slurm or PBS"};
}

Snapshot load_snapshot(const Arguments& arguments, host::Instance& instance) {
  if (arguments.text("config") == "-" && arguments.text("SNAPSHOT") == "-") {
    throw UsageError("only one of --config and SNAPSHOT can be standard input");
  }
  Snapshot snapshot(instance);
  read_snapshot(arguments.text("SNAPSHOT"), snapshot);
  return snapshot;
}

CycleReport::CycleReport(const Arguments& arguments, host::Instance& instance)
    : instance_(instance),
      snapshot_(load_snapshot(arguments, instance)),
      mode_(arguments.has("rank") ? RUNORDER_MODE_RANK : RUNORDER_MODE_FULL),
      result_(instance.run(snapshot_.cycle(), mode_)) {
  choose_rows();
  for (const std::uint32_t row : std::span(result_.order, result_.order_count)) {
    if (stands_for_job(row)) order_.push_back(row);
  }
}

const char* CycleReport::reason(std::uint32_t row) const {
  return instance_.api().reason_code(result_.reasons[row]);
}

void CycleReport::choose_rows() {
  const std::size_t rows = snapshot_.jobs.size();
  std::vector<std::uint32_t> places(rows, RUNORDER_NO_JOB);
  for (std::uint32_t i = 0; i < result_.order_count; ++i) places[result_.order[i]] = i + 1;
  for (const std::uint32_t row : started()) places[row] = 0;

  stands_for_job_.resize(rows);
  for (std::uint32_t row = 0; row < rows;) {
    std::uint32_t chosen = row;
    for (const std::uint32_t end = snapshot_.next_job(row); row < end; ++row) {
      if (places[row] < places[chosen]) chosen = row;
    }
    stands_for_job_[chosen] = true;
    if (!starts(chosen) && result_.reasons[chosen] != RUNORDER_REASON_NONE) {
      waiting_.push_back(chosen);
    }
  }
}

}  // namespace runorder::harness
