#include "core/cycle/queue_planner.h"

#include <fmt/core.h>

#include <numeric>

#include "core/model/input_error.h"

namespace runorder {

void QueuePlanner::plan(CycleState& cycle) {
  ++cycle_number_;
  const CycleInput& input = cycle.input;
  const Rules& rules = *cycle.rules;
  cycle.pools.resize(input.pools.size());
  for (std::uint32_t row = 0; row < input.pools.size(); ++row) {
    cycle.pools[row].reset(input.pools[row], rules.resources);
    cycle.pools[row].backfills = rules.backfill && rules.backfill_depth > 0;
  }
  cycle.plans.queues.assign(input.queues.size(), QueuePlan{});
  policy_of_queue_.resize(input.queues.size());
  for (std::uint32_t row = 0; row < input.queues.size(); ++row) {
    plan_queue(cycle, row);
  }
  assign_lanes(cycle);
  assign_contests(cycle);
}

void QueuePlanner::plan_queue(CycleState& cycle, std::uint32_t row) {
  const Queue& queue = cycle.input.queues[row];
  const Period period = cycle.period.period;
  Site& site = cycle.site;
  QueueSettings& settings = site.settings_of(queue.name);
  if (std::exchange(settings.last_cycle, cycle_number_) == cycle_number_) {
    throw InputError(fmt::format("two queues are named \"{}\"; give each a name of its own",
                                 site.names.text(queue.name)));
  }

  QueuePlan& plan = cycle.plans.queues[row];
  plan.name = queue.name;
  plan.pool = queue.pool;
  plan.hours = settings.hours;
  plan.charged_policies = &settings.charged_policies;
  const PolicyIndex policy = policy_of_queue_[row] = settings.policy[period];
  plan.policy = policy == no_policy ? nullptr : site.policies[policy].get();
  plan.own_depth = settings.backfill_depth[period].value_or(queue.backfill_depth);
  if (plan.own_depth > 0) {
    cycle.pools[plan.pool].backfills = true;
  }

  const Time now = cycle.input.now;
  const OpeningHours::Terms terms = cycle.hours.terms_at(now, plan.hours);
  plan.closed = (queue.flags & Queue::stopped) != 0 ? Reason::queue_stopped : terms.closed;
  plan.longest_in_period = terms.period_deadline - now;
  plan.longest_by_dedicated_time = terms.dedicated_deadline - now;
  plan.screens_jobs =
      plan.closed != Reason::none || !site.rejections.empty() || site.figure_tree != nullptr;
}

void QueuePlanner::assign_lanes(CycleState& cycle) {
  const Table<Queue> queues = cycle.input.queues;
  const Rules& rules = *cycle.rules;
  QueuePlans& plans = cycle.plans;
  plans.lanes.assign(1, Lane{});
  plans.last_express_rank = 0;
  if (!rules.round_robin && !rules.by_queue && !rules.express_queues) {
    return;
  }
  by_priority_.resize(queues.size());
  std::iota(by_priority_.begin(), by_priority_.end(), 0);
  std::ranges::sort(by_priority_, {}, [&](std::uint32_t row) {
    return std::pair(-std::int64_t{queues[row].priority}, row);
  });

  const auto is_express = [&](std::uint32_t row) {
    return rules.express_queues && queues[row].priority >= rules.express_priority;
  };
  for (std::size_t place = 1; place < by_priority_.size(); ++place) {
    const std::uint32_t row = by_priority_[place];
    const std::uint32_t previous = by_priority_[place - 1];
    const bool is_lower = queues[row].priority < queues[previous].priority;
    // As in OpenPBS, by_queue serves the express queues as one unless fair share is on.
    const bool joins_express = is_express(row) && plans.queues[row].policy == nullptr &&
                               plans.queues[previous].policy == nullptr;
    if (rules.round_robin) {
      plans.lanes.push_back({plans.lanes.back().tier + (is_lower ? 1 : 0)});
    } else if (rules.by_queue && !joins_express) {
      plans.lanes.push_back({plans.lanes.back().tier + 1});
    } else if (is_lower && is_express(previous)) {
      ++plans.last_express_rank;
    }
    plans.queues[row].lane = static_cast<std::uint32_t>(plans.lanes.size() - 1);
    plans.queues[row].express_rank = plans.last_express_rank;
  }
}

void QueuePlanner::assign_contests(CycleState& cycle) {
  QueuePlans& plans = cycle.plans;
  contest_of_.clear();
  plans.contest_count = 0;
  plans.has_policies = false;
  for (std::size_t row = 0; row < plans.queues.size(); ++row) {
    QueuePlan& queue = plans.queues[row];
    plans.has_policies = plans.has_policies || queue.policy != nullptr;
    const std::uint64_t key = std::uint64_t{policy_of_queue_[row]} << 32 | queue.lane;
    queue.contest = contest_of_.find(key);
    if (queue.contest == IndexMap::absent) {
      queue.contest = plans.contest_count++;
      contest_of_.insert(key, queue.contest);
    }
  }
}

}  // namespace runorder
