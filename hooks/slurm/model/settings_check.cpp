#include "hooks/slurm/model/settings_check.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <sstream>

#include "hooks/slurm/model/bands.h"

namespace runorder::slurm {
namespace {

// SchedulerParameters, whose names Slurm reads in any letter case.
class Parameters {
 public:
  explicit Parameters(const std::string& text) {
    std::istringstream stream(text);
    for (std::string item; std::getline(stream, item, ',');) {
      std::ranges::transform(item, item.begin(), [](unsigned char c) { return std::tolower(c); });
      if (!item.empty()) items_.push_back(item);
    }
  }

  bool has(const std::string& item) const { return std::ranges::count(items_, item) > 0; }
  void add(const std::string& item) { items_.push_back(item); }

  // Removes the parameter, with any value, and tells whether it was there.
  bool remove(const std::string& name) {
    return std::erase_if(items_, [&](const std::string& item) {
             return item == name || item.starts_with(name + "=");
           }) > 0;
  }

  std::string line() const {
    std::string text = "SchedulerParameters=";
    for (const std::string& item : items_) text += (text.ends_with('=') ? "" : ",") + item;
    return text;
  }

 private:
  std::vector<std::string> items_;
};

// What the rules ask of Slurm, in any period.
struct Demands {
  explicit Demands(std::span<const runorder_rules> periods) {
    for (const runorder_rules& rules : periods) {
      const bool is_strict = rules.strict_ordering == 1;
      strict |= is_strict;
      backfill |= is_strict && rules.backfill_depth > 0;
      passing_over |= rules.strict_ordering == 0;
      holds |= rules.may_hold_back != 0;
      usage |= rules.fair_share != 0;
      reserve |= rules.has_reserve != 0;
      one_line |= rules.round_robin == 0 && rules.by_queue == 0;
    }
  }

  bool bands() const { return passing_over || backfill; }

  bool strict = false;
  bool backfill = false;
  bool passing_over = false;
  bool holds = false;
  bool usage = false;
  bool reserve = false;
  bool one_line = false;
};

std::vector<Finding> check_parameters(const std::string& text, const Demands& needs) {
  Parameters parameters(text);
  std::vector<Finding> findings;
  const std::string boundary = "bf_min_prio_reserve=" + std::to_string(high_band.bottom);
  if (!parameters.has(boundary)) {
    const bool had_another = parameters.remove("bf_min_prio_reserve");
    parameters.add(boundary);
    findings.push_back({needs.bands() || had_another,
                        "without " + boundary +
                            ", strict_ordering and backfill_depth do not decide which jobs that "
                            "do not fit keep others waiting"});
  }
  if (!parameters.has("defer")) {
    parameters.add("defer");
    findings.push_back({needs.holds,
                        "without defer, srun and salloc start at submission, past a strict order, "
                        "a closed queue or the compute reservation"});
  }
  const auto forbid = [&](bool matters, const std::string& name, const std::string& effect) {
    if (matters && parameters.remove(name)) findings.push_back({true, name + " " + effect});
  };
  forbid(needs.strict, "bf_min_age_reserve", "lets jobs pass a top job that is still young");
  forbid(needs.strict || needs.passing_over, "assoc_limit_stop",
         "lets a job at a limit keep others waiting");
  forbid(needs.passing_over, "bf_licenses", "lets a job without its licence keep others waiting");
  forbid(needs.backfill && parameters.has("bf_interval=-1"), "bf_interval",
         "of -1 turns off the backfill that backfill_depth asks for");
  for (Finding& finding : findings) finding.text += "; in slurm.conf, set " + parameters.line();
  return findings;
}

}  // namespace

std::vector<Finding> check_settings(const SlurmSettings& slurm,
                                    std::span<const runorder_rules> periods) {
  constexpr std::uint32_t safe_job_age = 60;
  const Demands needs(periods);
  std::vector<Finding> findings = check_parameters(slurm.scheduler_parameters, needs);
  if (needs.backfill && slurm.scheduler_type != "sched/backfill") {
    findings.push_back({true, slurm.scheduler_type +
                                  " starts nothing behind a top job, whatever backfill_depth is; "
                                  "in slurm.conf, set SchedulerType=sched/backfill"});
  }
  if (needs.usage && slurm.min_job_age != 0 && slurm.min_job_age < safe_job_age) {
    findings.push_back({true,
                        "Slurm may forget a short job before its usage is saved; in slurm.conf, "
                        "set MinJobAge=" +
                            std::to_string(safe_job_age)});
  }
  if (needs.one_line && slurm.tiers_differ) {
    findings.push_back({needs.usage || needs.strict,
                        "Slurm serves a higher PriorityTier first, whatever the order; to order "
                        "partitions that share nodes as one, set PriorityTier=1 on each"});
  }
  if (needs.reserve && slurm.preempts) {
    findings.push_back({false,
                        "a job that the compute reservation holds back preempts nobody; to have "
                        "preemption, set compute_reservation = 0 in runorder.conf"});
  }
  if (needs.bands()) {
    for (const std::string& owner : slurm.threshold_owners) {
      findings.push_back(
          {true, "a MinPrioThreshold overrides bf_min_prio_reserve; run: sacctmgr modify " + owner +
                     " set MinPrioThreshold=-1"});
    }
  }
  return findings;
}

}  // namespace runorder::slurm
