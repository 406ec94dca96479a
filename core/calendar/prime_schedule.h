#pragma once

#include <cctz/civil_time.h>

#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace runorder {

inline constexpr int minutes_per_day = 24 * 60;

// One day's prime time, in minutes of the clock from 0 to minutes_per_day. If prime time starts
// after it ends, it covers both ends of that same day; if the two are equal there is none.
struct DayHours {
  int prime_start = 0;
  int non_prime_start = minutes_per_day;

  static constexpr DayHours all() { return {}; }
  static constexpr DayHours none() { return {0, 0}; }

  constexpr bool is_prime(int minute) const {
    return prime_start <= non_prime_start ? prime_start <= minute && minute < non_prime_start
                                          : prime_start <= minute || minute < non_prime_start;
  }
  constexpr bool has_prime_time() const {
    return is_prime(0) || is_prime(prime_start % minutes_per_day);
  }
  bool operator==(const DayHours&) const = default;
};

// As in the configuration: "all", "none" or "06:00-17:30".
std::string to_text(DayHours hours);
std::optional<DayHours> parse_day_hours(std::string_view text);
// "2027-03-26"
std::string to_text(cctz::civil_day date);

inline constexpr std::array<std::string_view, 7> day_names{
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
inline constexpr std::size_t weekdays = 5;
using WeekHours = std::array<DayHours, day_names.size()>;

inline constexpr int last_day_of_year = 366;

// Days without prime time.
struct Holidays {
  std::set<cctz::civil_day> dates;
  std::set<std::pair<int, int>> every_year;  // month and day
  std::set<int> days_of_year;                // PBS's kind: 1 is 1 January, in every year

  bool empty() const { return dates.empty() && every_year.empty() && days_of_year.empty(); }
};

// By default it is always prime time.
struct PrimeSchedule {
  WeekHours week;
  Holidays holidays;
};

}  // namespace runorder
