#include "hooks/harness/simulate/replay/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "hooks/harness/simulate/trace/fields.h"

namespace runorder::harness::simulate {
namespace {

// Under these, a job that cannot start and gets no planned start does nothing that its older twin
// did not. That is not so under round robin, for one, where it takes a turn.
constexpr std::array keys_with_known_reach{"strict_ordering",
                                           "backfill_depth",
                                           "backfill",
                                           "by_queue",
                                           "express_queues",
                                           "express_priority",
                                           "formula",
                                           "fair_share",
                                           "sort_keys",
                                           "max_wait_seconds",
                                           "max_wait_user_percent",
                                           "timezone",
                                           "holidays",
                                           "prime_hours",
                                           "holiday_dates",
                                           "holiday_days",
                                           "holiday_year",
                                           "prime_queue_prefix",
                                           "non_prime_queue_prefix",
                                           "state_file",
                                           "metrics_file",
                                           "log_file",
                                           "log_level"};

std::string unquoted(std::string_view value) {
  return std::string(value.starts_with('"') ? value.substr(1, value.size() - 2) : value);
}

// One period's value of one key.
void read_value(std::string_view key, std::string_view value, Settings& settings, Reach& reach) {
  const std::int64_t number = parse_number(value.substr(0, value.find('L'))).value_or(0);
  if (key == "max_wait_seconds" && number > 0) {
    settings.longest_waits.push_back(number);
    reach.overdue_after = std::min(reach.overdue_after, number);
  } else if (key == "max_wait_user_percent") {
    reach.overdue_percent = std::max(reach.overdue_percent, number);
  } else if (key == "backfill_depth") {
    reach.backfill_depth = std::max(reach.backfill_depth, number);
  }
}

// What tells two policies of one name apart. Their weights show in the targets.
void note_policy(const runorder_policy& policy, Settings& settings) {
  const auto note = [&](std::string_view key, const auto& value) {
    settings.changed.emplace_back(fmt::format("{}.{}", policy.name, key), fmt::to_string(value));
  };
  note("share_by", fmt::format("\"{}\"", policy.share_by));
  if (policy.kind == RUNORDER_POLICY_TREE) {
    note("decay_seconds", policy.decay_seconds);
    note("decay_factor", policy.decay_factor);
    return;
  }
  note("share_decay_seconds", policy.decay_seconds);
  if (policy.compute_reservation > 0) note("compute_reservation", policy.compute_reservation);
}

}  // namespace

Settings read_settings(host::Instance& instance) {
  Settings settings;
  Reach reach;
  bool knows_reach = true;
  std::string site_policy;
  instance.list_settings([&](const runorder_setting& setting) {
    const std::string key = setting.key;
    const std::string prime = setting.prime_value;
    const std::string non_prime = setting.non_prime_value;
    read_value(key, prime, settings, reach);
    read_value(key, non_prime, settings, reach);
    if (setting.is_default != 0) return;
    const std::string both =
        prime == non_prime ? prime : prime + " in prime time, else " + non_prime;
    settings.changed.emplace_back(key, both);
    knows_reach = knows_reach && std::ranges::count(keys_with_known_reach, key) > 0 &&
                  both.find("eligible_time") == std::string::npos;
    if (key == "timezone") settings.timezone = unquoted(prime);
    if (key == "fair_share") site_policy = unquoted(unquoted(prime).empty() ? non_prime : prime);
  });
  // With no policy for the whole site, the first one is that of some queue.
  const bool is_used = !site_policy.empty() || instance.get_rules(0).fair_share != 0;
  instance.list_policies([&](const runorder_policy& policy) {
    knows_reach = knows_reach && policy.compute_reservation == 0;
    if (is_used && (site_policy.empty() || policy.name == site_policy))
      note_policy(policy, settings);
    if (is_used && (!settings.policy || policy.name == site_policy)) {
      settings.policy = {policy.name, policy.share_by};
    }
  });
  if (knows_reach) settings.reach = reach;
  return settings;
}

}  // namespace runorder::harness::simulate
