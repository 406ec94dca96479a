#include "core/calendar/prime_schedule.h"

#include "core/text/ascii.h"

namespace runorder {
namespace {

std::string two_digits(int number) { return (number < 10 ? "0" : "") + std::to_string(number); }

std::string clock_text(int minute) {
  return two_digits(minute / 60) + ":" + two_digits(minute % 60);
}

std::optional<int> parse_clock(std::string_view text) {
  for (const std::string_view pattern : {"##:##", "#:##"}) {
    if (const auto parts = ascii::match_digits(ascii::trim(text), pattern)) {
      const int minute = (*parts)[0] * 60 + (*parts)[1];
      return (*parts)[1] < 60 && minute <= minutes_per_day ? std::optional{minute} : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string to_text(DayHours hours) {
  if (hours == DayHours::all()) {
    return "all";
  }
  if (!hours.has_prime_time()) {
    return "none";
  }
  return clock_text(hours.prime_start) + "-" + clock_text(hours.non_prime_start);
}

std::string to_text(cctz::civil_day date) {
  return std::to_string(date.year()) + "-" + two_digits(date.month()) + "-" +
         two_digits(date.day());
}

std::optional<DayHours> parse_day_hours(std::string_view text) {
  const std::string lower = ascii::to_lower(text);
  if (lower == "all") {
    return DayHours::all();
  }
  if (lower == "none") {
    return DayHours::none();
  }
  const std::size_t dash = text.find('-');
  if (dash == std::string_view::npos) {
    return std::nullopt;
  }
  const auto start = parse_clock(text.substr(0, dash));
  const auto end = parse_clock(text.substr(dash + 1));
  // An empty range could be meant as all day or as never.
  if (!start || !end || !DayHours{*start, *end}.has_prime_time()) {
    return std::nullopt;
  }
  return DayHours{*start, *end};
}

}  // namespace runorder
