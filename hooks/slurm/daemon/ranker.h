#pragma once

#include <chrono>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "hooks/slurm/daemon/admission.h"
#include "hooks/slurm/daemon/reading/queue_reader.h"
#include "hooks/slurm/daemon/site_rules.h"
#include "hooks/slurm/model/pacer.h"
#include "hooks/slurm/model/plan.h"
#include "hooks/slurm/model/run_tracker.h"

namespace runorder::slurm {

// A pass: look at the queue under slurmctld's locks, rank it without them, write back under them.
class Ranker {
 public:
  struct Outcome {
    bool was_fruitful = false;
    bool saw_a_run_end = false;
    std::int64_t next_pass = RUNORDER_NEVER;
  };

  Ranker(SiteRules& rules, Admission& admission) : site_rules_(rules), admission_(admission) {}

  Outcome pass(const Pacer& pacer);
  // Charges usage up to now, and changes no job.
  void charge();
  void reload();

  // When the last pass looked at the queue.
  std::int64_t looked_at() const { return image_.now; }

 private:
  void look(const Pacer& pacer);
  runorder_result rank();
  void write_back();
  void report_settings();
  std::pair<runorder_name, runorder_name> names_of(const Owner& owner);

  SiteRules& site_rules_;
  Admission& admission_;
  runorder_rules rules_{};
  QueueReader reader_;
  QueueImage image_;
  RunTracker run_tracker_;
  JobTable table_;
  std::vector<RowVerdict> verdicts_;
  Plan plan_;
  std::unordered_map<std::uint32_t, runorder_name> users_;
  std::unordered_map<std::uint32_t, runorder_name> groups_;
  std::int64_t names_expire_ = 0;
  std::int64_t charged_until_ = 0;
  bool settings_reported_ = false;
  std::chrono::steady_clock::duration locked_{};  // in this pass
};

}  // namespace runorder::slurm
