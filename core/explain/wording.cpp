#include "core/explain/wording.h"

#include <fmt/core.h>

#include <array>

namespace runorder::wording {

std::string count(std::int64_t number, const char* noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

// Exact, so that "needs" and "free" never read the same.
std::string memory(std::int64_t kb) {
  constexpr std::array units{"kB", "MB", "GB", "TB"};
  constexpr std::int64_t step = 1024;
  constexpr std::int64_t quarter = step / 4;
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && kb >= step && kb % quarter == 0; ++unit) {
    if (kb % step != 0) {
      return fmt::format("{} {}", static_cast<double>(kb) / step, units[unit + 1]);
    }
    kb /= step;
  }
  return fmt::format("{} {}", kb, units[unit]);
}

std::string duration(Seconds seconds) {
  constexpr std::array<std::pair<Seconds, const char*>, 4> units{
      {{seconds_per_day, "d"}, {3600, "h"}, {60, "min"}, {1, "s"}}};
  std::string text;
  for (const auto& [length, unit] : units) {
    if (seconds >= length) {
      text += fmt::format("{}{} {}", text.empty() ? "" : " ", seconds / length, unit);
      seconds %= length;
    }
  }
  return text.empty() ? "0 s" : text;
}

const char* period(Period period) {
  return period == Period::prime ? "prime time" : "non-prime time";
}

std::string job(const CycleState& cycle, JobIndex job) {
  const char* const name = cycle.input.job_name ? cycle.input.job_name(job) : nullptr;
  return name != nullptr ? name : fmt::format("job {}", cycle.input.jobs[job].id);
}

std::string queue(const CycleState& cycle, JobIndex job) {
  return "queue " + cycle.site.names.text(cycle.queue_of(job).name);
}

std::string in_pool(const CycleState& cycle, std::uint32_t pool) {
  if (cycle.input.pools.size() == 1) {
    return {};
  }
  const Name name = cycle.input.pools[pool].name;
  return " in pool " + (name == no_name ? std::to_string(pool) : cycle.site.names.text(name));
}

std::string time(const CycleState& cycle, Time time) {
  return cycle.site.config.calendar.format(time);
}

}  // namespace runorder::wording
