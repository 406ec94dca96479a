#include "plugin/abi/answers.h"

#include "core/config/rule_effects.h"
#include "plugin/config/share_by_names.h"

namespace runorder::abi {
namespace {

template <typename Range>
std::uint32_t count_of(const Range& range) {
  return static_cast<std::uint32_t>(range.size());
}

std::uint32_t flag(bool value) { return value ? 1 : 0; }

void describe_kind(const TreePolicyConfig& tree, runorder_policy& policy) {
  policy.kind = RUNORDER_POLICY_TREE;
  policy.decay_seconds = tree.decay_seconds;
  policy.decay_factor = tree.decay_factor;
}

void describe_kind(const FlatPolicyConfig& flat, runorder_policy& policy) {
  policy.kind = RUNORDER_POLICY_FLAT;
  policy.decay_seconds = flat.share_decay_seconds;
  policy.compute_reservation = static_cast<std::uint32_t>(flat.compute_reservation);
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
  rules.fair_share = flag(uses_fair_share(config, period));
  rules.has_reserve = flag(keeps_reserve(config, period));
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
    runorder_policy policy{
        .size = sizeof policy,
        .name = from.name.c_str(),
        .share_by = share_by_names.at(static_cast<std::size_t>(from.share_by)).data(),
        .tag_count = count_of(tags),
        .tags = tags.data()};
    std::visit([&](const auto& rules) { describe_kind(rules, policy); }, from.kind);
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
