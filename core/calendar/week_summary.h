#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "core/calendar/prime_schedule.h"

namespace runorder {

// The keys of prime_hours that give this week: weekday, weekend, and each day that differs.
inline std::vector<std::pair<std::string_view, DayHours>> summarise(const WeekHours& week) {
  const DayHours monday = week.front();
  const DayHours saturday = week[weekdays];
  std::vector<std::pair<std::string_view, DayHours>> keys{{"weekday", monday},
                                                          {"weekend", saturday}};
  for (std::size_t day = 0; day < week.size(); ++day) {
    if (week[day] != (day < weekdays ? monday : saturday)) {
      keys.emplace_back(day_names[day], week[day]);
    }
  }
  return keys;
}

}  // namespace runorder
