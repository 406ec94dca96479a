#include "hooks/harness/simulate/replay/settings.h"

#include <algorithm>

#include "hooks/harness/simulate/trace/fields.h"

namespace runorder::harness::simulate {
namespace {

std::string unquoted(std::string_view value) {
  return std::string(value.starts_with('"') ? value.substr(1, value.size() - 2) : value);
}

}  // namespace

Settings read_settings(host::Instance& instance) {
  Settings settings;
  std::string site_policy;
  instance.list_settings([&](const runorder_setting& setting) {
    if (setting.is_default != 0) return;
    const std::string key = setting.key;
    const std::string prime = setting.prime_value;
    const std::string non_prime = setting.non_prime_value;
    settings.changed.emplace_back(
        key, prime == non_prime ? prime : prime + " in prime time, else " + non_prime);
    if (key == "timezone") {
      settings.timezone = unquoted(prime);
    } else if (key == "fair_share") {
      site_policy = unquoted(unquoted(prime).empty() ? non_prime : prime);
    } else if (key == "max_wait_seconds") {
      for (const std::string& value : {prime, non_prime}) {
        const Seconds wait = parse_number(value.substr(0, value.find('L'))).value_or(0);
        if (wait > 0) settings.longest_waits.push_back(wait);
      }
    }
  });
  // With no policy for the whole site, the first one is that of some queue.
  const bool is_used = !site_policy.empty() || instance.get_rules(0).fair_share != 0;
  instance.list_policies([&](const runorder_policy& policy) {
    if (is_used && (!settings.policy || policy.name == site_policy)) {
      settings.policy = {policy.name, policy.share_by};
    }
  });
  return settings;
}

}  // namespace runorder::harness::simulate
