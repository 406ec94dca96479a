#include "core/explain/comparison.h"

#include <fmt/core.h>

#include "core/explain/wording.h"

namespace runorder {
namespace {

using Verdict = std::optional<Comparison>;

// One function per rule, in the order in which the rules apply; each says nothing if it is a tie.
class Comparer {
 public:
  Comparer(const CycleState& cycle, const JobStanding& ahead, const JobStanding& behind)
      : cycle_(cycle), rules_(*cycle.rules), ahead_(side_of(ahead)), behind_(side_of(behind)) {}

  Comparison decide() const {
    for (const auto rule : {&Comparer::by_overdue, &Comparer::by_lane, &Comparer::by_express,
                            &Comparer::by_formula, &Comparer::by_share, &Comparer::by_sort_keys}) {
      if (Verdict verdict = (this->*rule)()) {
        return *verdict;
      }
    }
    return by_arrival();
  }

 private:
  struct Side {
    JobIndex index;
    bool is_overdue;
    const Job& job;
    const QueuePlan& queue;
    std::string name;
    std::string queue_name;
    std::int32_t queue_priority;
  };

  Side side_of(const JobStanding& standing) const {
    const Job& job = cycle_.input.jobs[standing.job];
    return {standing.job,
            standing.is_overdue,
            job,
            cycle_.queue_of(standing.job),
            wording::job(cycle_, standing.job),
            wording::queue(cycle_, standing.job),
            cycle_.input.queues[job.queue].priority};
  }

  std::string waited(const Side& side) const {
    return wording::duration(std::max<Seconds>(cycle_.input.now - eligible_since(side.job), 0));
  }

  Verdict by_overdue() const {
    if (!ahead_.is_overdue) {
      return {};
    }
    if (behind_.is_overdue) {
      const bool is_older = eligible_since(ahead_.job) <= eligible_since(behind_.job);
      return Comparison{fmt::format(
          "both are overdue ({} has waited {}, this job {}); {}", ahead_.name, waited(ahead_),
          waited(behind_),
          is_older ? "the older goes first"
                   : "an owner with a lasting backlog of overdue jobs lets the others pass")};
    }
    return Comparison{fmt::format("{} is overdue: it has waited {}, and the longest wait is {}",
                                  ahead_.name, waited(ahead_),
                                  wording::duration(rules_.max_wait_seconds))};
  }

  std::string queue_priorities() const {
    return fmt::format("{} has priority {}, {} has {}", ahead_.queue_name, ahead_.queue_priority,
                       behind_.queue_name, behind_.queue_priority);
  }

  Verdict by_lane() const {
    if (ahead_.queue.lane == behind_.queue.lane) {
      return {};
    }
    const char* const rule = rules_.round_robin ? "round robin" : "by_queue";
    if (ahead_.queue_priority != behind_.queue_priority) {
      return Comparison{
          fmt::format("{} serves queues of higher priority first: {}", rule, queue_priorities()),
          "a queue of higher priority"};
    }
    if (rules_.round_robin) {
      return Comparison{fmt::format(
          "round robin: queues of priority {} take turns, one job each, and it was the turn of {}",
          ahead_.queue_priority, ahead_.queue_name)};
    }
    return Comparison{
        fmt::format(
            "by_queue serves queues of equal priority ({}) in the host's order: {}, then {}",
            ahead_.queue_priority, ahead_.queue_name, behind_.queue_name),
        "a queue that is served earlier"};
  }

  Verdict by_express() const {
    if (ahead_.queue.express_rank == behind_.queue.express_rank) {
      return {};
    }
    return Comparison{
        fmt::format("express queues (priority {} or more) go first, highest first: {}",
                    rules_.express_priority, queue_priorities()),
        "an express queue"};
  }

  std::string formula_inputs(const Side& side) const {
    std::string text;
    const Expression& expression = *rules_.formula;
    for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
      text += fmt::format("{}{} = {:.10g}", input == 0 ? "" : ", ",
                          expression.formula.variables()[input],
                          cycle_.values.value(expression.inputs[input], side.index));
    }
    return text;
  }

  Verdict by_formula() const {
    const KeyPacker& keys = cycle_.lineup.keys();
    if (!rules_.formula || keys.formula_value(ahead_.index) == keys.formula_value(behind_.index)) {
      return {};
    }
    return Comparison{
        fmt::format(
            "the formula \"{}\" gives {} {:.15g} ({}) and this job {:.15g} ({}); higher goes first",
            rules_.formula->formula.text(), ahead_.name, keys.formula_value(ahead_.index),
            formula_inputs(ahead_), keys.formula_value(behind_.index), formula_inputs(behind_)),
        "a higher value of the formula"};
  }

  static std::vector<ShareId> path_of(const Side& side) {
    Policy& policy = *side.queue.policy;
    std::vector<ShareId> path{policy.share_of(side.job, side.queue.name)};
    while (policy.parent_of(path.back()) != Policy::no_parent) {
      path.push_back(policy.parent_of(path.back()));
    }
    std::ranges::reverse(path);
    return path;
  }

  Verdict by_share() const {
    if (ahead_.queue.policy != behind_.queue.policy) {
      return Comparison{fmt::format(
          "{} and {} are not under the same fair-share policy: each side puts its next job "
          "forward, and of those {} came first by sort keys and submission",
          ahead_.queue_name, behind_.queue_name, ahead_.name)};
    }
    if (ahead_.queue.policy == nullptr) {
      return {};
    }
    const Policy& policy = *ahead_.queue.policy;
    const std::vector<ShareId> theirs = path_of(ahead_);
    const std::vector<ShareId> ours = path_of(behind_);
    for (std::size_t depth = 0; depth < std::min(theirs.size(), ours.size()); ++depth) {
      const bool is_tie = policy.score(theirs[depth]) == policy.score(ours[depth]);
      if (theirs[depth] == ours[depth] ||
          (is_tie && policy.tie_break() == Policy::TieBreak::sort_keys)) {
        continue;
      }
      const std::string& our_name = policy.name_of(ours[depth]);
      return Comparison{
          fmt::format("fair share (policy {}): at that turn {} scored {} and {} scored {}; {}",
                      policy.config().name, policy.name_of(theirs[depth]),
                      policy.show_score(theirs[depth]), our_name, policy.show_score(ours[depth]),
                      is_tie ? "a tie goes to the share whose next job was queued first"
                             : "the lower score goes first"),
          fmt::format("less usage by {}, or a larger share for it", our_name)};
    }
    return {};
  }

  Verdict by_sort_keys() const {
    for (const SortKey& key : rules_.sort_keys) {
      const double theirs = cycle_.values.value(key.variable, ahead_.index);
      const double ours = cycle_.values.value(key.variable, behind_.index);
      if (theirs != ours) {
        const auto name = name_of(key.variable, cycle_.site.config.site_resources);
        const bool is_high = key.direction == Direction::high;
        return Comparison{fmt::format("sort key \"{} {}\": {} has {:.15g}, this job has {:.15g}",
                                      name, is_high ? "high" : "low", ahead_.name, theirs, ours),
                          fmt::format("a {} {}", is_high ? "higher" : "lower", name)};
      }
    }
    return {};
  }

  Comparison by_arrival() const {
    const Seconds lead = behind_.job.submit_time - ahead_.job.submit_time;
    if (lead > 0) {
      return {fmt::format("first come, first served: {} was submitted {} earlier", ahead_.name,
                          wording::duration(lead))};
    }
    return {fmt::format(
        "first come, first served: both were submitted in the same second, and the host lists {} "
        "first",
        ahead_.name)};
  }

  const CycleState& cycle_;
  const Rules& rules_;
  Side ahead_;
  Side behind_;
};

}  // namespace

Comparison compare(const CycleState& cycle, const JobStanding& ahead, const JobStanding& behind) {
  return Comparer(cycle, ahead, behind).decide();
}

}  // namespace runorder
