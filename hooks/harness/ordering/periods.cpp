#include "hooks/harness/ordering/periods.h"

#include <chrono>

namespace runorder::harness {

const char* period_code(std::uint32_t period) {
  return period == RUNORDER_PRIME ? "prime" : "non_prime";
}

const char* period_words(std::uint32_t period) {
  return period == RUNORDER_PRIME ? "prime time" : "non-prime time";
}

SiteClock::SiteClock(host::Instance& instance) {
  instance.list_settings([this](const runorder_setting& setting) {
    if (std::string_view(setting.key) != "timezone" || setting.is_default != 0) return;
    std::string name = setting.prime_value;
    std::erase(name, '"');
    cctz::load_time_zone(name, &zone_);
  });
}

std::string SiteClock::show(std::int64_t time) const {
  if (time == RUNORDER_NEVER) return "never";
  return cctz::format("%a %Y-%m-%d %H:%M:%S %Z",
                      std::chrono::sys_seconds(std::chrono::seconds(time)), zone_);
}

std::string SiteClock::describe(std::int64_t now, std::uint32_t period,
                                std::int64_t period_end) const {
  const std::string until = period_end == RUNORDER_NEVER ? "" : ", until " + show(period_end);
  return show(now) + " is " + period_words(period) + until + ".";
}

}  // namespace runorder::harness
