#include "plugin/abi/answers.h"

#include <algorithm>
#include <array>

namespace runorder::abi {
namespace {

template <typename Range>
std::uint32_t count_of(const Range& range) {
  return static_cast<std::uint32_t>(range.size());
}

std::uint32_t flag(bool value) { return value ? 1 : 0; }

// Whether the site's policy, or some queue's, passes the test.
template <typename Test>
bool any_policy_in_use(const Config& config, Period period, Test test) {
  const auto passes = [&](PolicyIndex policy) {
    return policy != no_policy && test(config.policies[policy]);
  };
  return passes(config.rules[period].fair_share) ||
         std::ranges::any_of(config.queues, [&](const QueueConfig& queue) {
           return passes(queue.fair_share[period].value_or(no_policy));
         });
}

bool has_reserve(const PolicyConfig& policy) {
  const auto* flat = std::get_if<FlatPolicyConfig>(&policy.kind);
  return flat != nullptr && flat->compute_reservation > 0;
}

bool bars_jobs(const PolicyConfig& policy) {
  const auto* tree = std::get_if<TreePolicyConfig>(&policy.kind);
  return has_reserve(policy) || (tree != nullptr && tree->enforce_no_shares);
}

bool closes_queues(const Config& config) {
  return !config.prime_queue_prefix.empty() || !config.non_prime_queue_prefix.empty() ||
         !config.dedicated_queue_prefix.empty() || !config.calendar.dedicated_windows().empty() ||
         std::ranges::any_of(config.queues, [](const QueueConfig& queue) {
           return queue.hours.prime_only || queue.hours.non_prime_only || queue.hours.dedicated;
         });
}

bool may_hold_back(const Config& config, Period period) {
  const Rules& rules = config.rules[period];
  return rules.strict_ordering.value_or(false) || rules.strict_per_queue || rules.backfill_prime ||
         rules.set_aside_after > 0 || rules.max_job_check > 0 || rules.max_wait_seconds > 0 ||
         closes_queues(config) || any_policy_in_use(config, period, bars_jobs);
}

const char* name_of(ShareBy share_by) {
  constexpr std::array names{
      "user",        "group", "account", "queue", "share", "group_user", "account_or_group_user",
      "account_user"};
  return names.at(static_cast<std::size_t>(share_by));
}

}  // namespace

void fill_result(runorder_result& result, const CycleResult& from) {
  result.period = static_cast<std::uint32_t>(from.period);
  result.period_end = from.period_end;
  result.next_change = from.next_change;
  result.order = from.order.data();
  result.started = from.started.data();
  result.top_jobs = reinterpret_cast<const runorder_top_job*>(from.top_jobs.data());
  result.reasons = reinterpret_cast<const std::uint8_t*>(from.reasons.data());
  result.hold_back = from.hold_back.empty() ? nullptr : from.hold_back.data();
  result.order_count = count_of(from.order);
  result.started_count = count_of(from.started);
  result.top_job_count = count_of(from.top_jobs);
  result.malformed_count = from.malformed_count;
}

void fill_rules(runorder_rules& rules, const Instance& instance, Time now) {
  const Config& config = instance.engine().config();
  const auto [period, period_end] = config.calendar.period_at(now);
  const Rules& in_force = config.rules[period];
  rules.period = static_cast<std::uint32_t>(period);
  rules.period_end = period_end;
  rules.strict_ordering =
      in_force.strict_ordering ? static_cast<int>(*in_force.strict_ordering) : RUNORDER_UNSET;
  rules.backfill_depth = in_force.backfill ? in_force.backfill_depth : 0;
  rules.round_robin = flag(in_force.round_robin);
  rules.by_queue = flag(in_force.by_queue);
  rules.fair_share =
      flag(any_policy_in_use(config, period, [](const PolicyConfig&) { return true; }));
  rules.has_reserve = flag(any_policy_in_use(config, period, has_reserve));
  rules.may_hold_back = flag(may_hold_back(config, period));
  rules.site_resource_count = count_of(instance.site_resources());
  rules.site_resources = instance.site_resources().data();
}

void visit_settings(const Instance& instance, runorder_setting_visitor visit, void* context) {
  for (const SettingRow& row : instance.settings()) {
    const runorder_setting setting{sizeof setting, flag(row.is_default), row.key.c_str(),
                                   row.prime_value.c_str(), row.non_prime_value.c_str()};
    visit(context, &setting);
  }
}

void visit_notices(const Instance& instance, Time now, runorder_notice_visitor visit,
                   void* context) {
  for (const std::string& notice : notices_at(instance.notices(), now)) {
    visit(context, notice.c_str());
  }
}

void visit_policies(const Config& config, runorder_policy_visitor visit, void* context) {
  for (const PolicyConfig& from : config.policies) {
    std::vector<runorder_tag> tags;
    tags.reserve(from.tags.size());
    for (const auto& [key, value] : from.tags) {
      tags.push_back({key.c_str(), value.c_str()});
    }
    runorder_policy policy{.size = sizeof policy,
                           .name = from.name.c_str(),
                           .share_by = name_of(from.share_by),
                           .tag_count = count_of(tags),
                           .tags = tags.data()};
    if (const auto* tree = std::get_if<TreePolicyConfig>(&from.kind)) {
      policy.kind = RUNORDER_POLICY_TREE;
      policy.decay_seconds = tree->decay_seconds;
      policy.decay_factor = tree->decay_factor;
    } else {
      const auto& flat = std::get<FlatPolicyConfig>(from.kind);
      policy.kind = RUNORDER_POLICY_FLAT;
      policy.decay_seconds = flat.share_decay_seconds;
      policy.compute_reservation = static_cast<std::uint32_t>(flat.compute_reservation);
    }
    visit(context, &policy);
  }
}

void visit_shares(const Engine& engine, Time now, runorder_share_visitor visit, void* context) {
  const std::vector<PolicyConfig>& policies = engine.config().policies;
  for (PolicyIndex policy = 0; policy < policies.size(); ++policy) {
    for (const ShareReport& from : engine.shares(policy, now)) {
      const runorder_share share{.size = sizeof share,
                                 .depth = from.depth,
                                 .policy = policies[policy].name.c_str(),
                                 .name = from.name.c_str(),
                                 .parent = from.parent.empty() ? nullptr : from.parent.c_str(),
                                 .weight = from.weight,
                                 .target = from.target,
                                 .configured_target = from.configured_target,
                                 .delivered = from.delivered,
                                 .usage = from.usage,
                                 .score = from.score,
                                 .history = from.history,
                                 .total = from.total,
                                 .running = from.running,
                                 .waiting_jobs = from.waiting_jobs,
                                 .active = flag(from.active),
                                 .listed = flag(from.listed),
                                 .is_group = flag(from.is_group)};
      visit(context, &share);
    }
  }
}

}  // namespace runorder::abi
