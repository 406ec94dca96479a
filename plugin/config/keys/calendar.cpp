#include <algorithm>

#include "core/calendar/pbs_holidays.h"
#include "core/calendar/week_summary.h"
#include "core/text/ascii.h"
#include "core/text/quote.h"
#include "plugin/config/file/text_file.h"
#include "plugin/config/keys/key_table.h"
#include "plugin/config/keys/sections.h"
#include "plugin/config/keys/time_zone.h"
#include "plugin/config/reader_limits.h"

namespace runorder::config {
namespace {

constexpr int latest_year = 9999;
constexpr int a_leap_year = 2000;
constexpr std::size_t most_remarks = 20;

struct CalendarParts {
  Reading& reading;
  cctz::time_zone zone;
  PrimeSchedule schedule;
  std::vector<Window> windows;
};

Time epoch_seconds(cctz::time_point<cctz::seconds> point) {
  return point.time_since_epoch().count();
}

// cctz would turn 30 February into a day of March.
cctz::civil_day existing_date(const Value& value, int year, int month, int day) {
  const cctz::civil_day date(year, month, day);
  if (date.month() != month || date.day() != day) {
    value.refuse("there is no such date; the month comes before the day");
  }
  return date;
}

void notice_after_year(CalendarParts& parts, cctz::year_t year, std::string text) {
  const Time new_year = epoch_seconds(cctz::convert(cctz::civil_second(year + 1), parts.zone));
  parts.reading.loaded.notices.push_back({std::move(text), new_year});
}

std::string stale_days_text(std::int64_t year) {
  return " stale: the year " + std::to_string(year) +
         " has passed. The weekly hours and the numbered days still apply, but holidays that move "
         "now fall on the wrong days; renew them";
}

void read_holidays_file(const Value& value, CalendarParts& parts) {
  const std::string path = parts.reading.path(value);
  if (path.empty()) {
    return;
  }
  const std::string subject = value.place() + "the holidays file " + quote(path);
  const std::string text = read_text_file(path, limits::holidays_bytes, subject);
  if (text.find('\0') != std::string::npos) {
    throw ConfigError(subject +
                      " has a NUL byte, as binary and UTF-16 files do; save it as UTF-8 text");
  }
  PbsHolidays file = parse_pbs_holidays(text);
  parts.schedule = std::move(file.schedule);
  std::vector<Notice>& notices = parts.reading.loaded.notices;
  if (file.year != 0) {
    notice_after_year(parts, file.year, subject + " is" + stale_days_text(file.year));
  } else if (file.remarks.empty()) {
    notices.push_back({subject + " has only comments, so it has no effect"});
  }
  for (std::size_t at = 0; at < std::min(file.remarks.size(), most_remarks); ++at) {
    notices.push_back({place_in(path, file.remarks[at].line) + file.remarks[at].text});
  }
  if (file.remarks.size() > most_remarks) {
    notices.push_back({subject + " has more such lines; check that it is the right file"});
  }
}

template <std::size_t First, std::size_t Count = 1>
void read_days(const Value& value, WeekHours& week) {
  const auto hours = parse_day_hours(value.is_text() ? value.text() : "");
  if (!hours) {
    value.refuse(R"(write "all", "none" or two different times, such as "06:00-17:30")");
  }
  std::fill_n(week.begin() + First, Count, *hours);
}

constexpr std::array day_keys{
    Key<WeekHours>{"weekday", read_days<0, weekdays>},
    Key<WeekHours>{"weekend", read_days<weekdays, 2>},
    Key<WeekHours>{day_names[0], read_days<0>},
    Key<WeekHours>{day_names[1], read_days<1>},
    Key<WeekHours>{day_names[2], read_days<2>},
    Key<WeekHours>{day_names[3], read_days<3>},
    Key<WeekHours>{day_names[4], read_days<4>},
    Key<WeekHours>{day_names[5], read_days<5>},
    Key<WeekHours>{day_names[6], read_days<6>},
};

void read_prime_hours(const Value& group, CalendarParts& parts) {
  if (!group.is_group()) {
    group.refuse(R"(name the days, as in { weekday = "06:00-17:30"; })");
  }
  WeekHours week;
  week.fill(DayHours::none());
  parts.schedule.week = read_group(group, day_keys, week);
}

void read_holiday_dates(const Value& list, CalendarParts& parts) {
  Holidays& holidays = parts.schedule.holidays;
  for (const Value& entry : list.list(limits::calendar_entries)) {
    if (const auto date = ascii::match_digits(entry.text(), "####-##-##")) {
      holidays.dates.insert(existing_date(entry, (*date)[0], (*date)[1], (*date)[2]));
    } else if (const auto yearly = ascii::match_digits(entry.text(), "##-##")) {
      const cctz::civil_day day = existing_date(entry, a_leap_year, (*yearly)[0], (*yearly)[1]);
      holidays.every_year.emplace(day.month(), day.day());
    } else {
      entry.refuse(R"(write "YYYY-MM-DD", or "MM-DD" for every year)");
    }
  }
  if (!holidays.dates.empty()) {
    const cctz::year_t year = holidays.dates.rbegin()->year();
    notice_after_year(parts, year,
                      list.place() + "holiday_dates is stale: its last year, " +
                          std::to_string(year) + ", has passed; add the dates to come");
  }
}

void read_holiday_days(const Value& list, CalendarParts& parts) {
  for (const Value& entry : list.list(limits::calendar_entries)) {
    parts.schedule.holidays.days_of_year.insert(
        static_cast<int>(entry.integer(1, last_day_of_year)));
  }
}

void read_holiday_year(const Value& value, CalendarParts& parts) {
  const std::int64_t year = value.integer(1, latest_year);
  notice_after_year(parts, year, value.place() + "the holidays are" + stale_days_text(year));
}

struct LocalWindow {
  cctz::time_zone zone;
  Window window;
};

template <Time Window::*Edge>
void read_edge(const Value& value, LocalWindow& to) {
  std::string text(value.text());
  std::ranges::replace(text, 'T', ' ');
  const bool has_seconds = std::ranges::count(text, ':') == 2;
  const auto fields = ascii::match_digits(has_seconds ? text : text + ":00", "####-##-## ##:##:##");
  const Seconds clock = fields ? ((*fields)[3] * 60 + (*fields)[4]) * 60 + (*fields)[5] : 0;
  if (!fields || (*fields)[4] >= 60 || (*fields)[5] >= 60 || clock > seconds_per_day) {
    value.refuse(R"(write a local time as "YYYY-MM-DD HH:MM")");
  }
  const cctz::civil_second midnight =
      existing_date(value, (*fields)[0], (*fields)[1], (*fields)[2]);
  const auto readings = to.zone.lookup(midnight + clock);
  to.window.*Edge = epoch_seconds(std::max(readings.pre, readings.post));
}

constexpr std::array window_keys{
    Key<LocalWindow>{"start", read_edge<&Window::start>, Need::required},
    Key<LocalWindow>{"end", read_edge<&Window::end>, Need::required},
};

void read_dedicated_windows(const Value& list, CalendarParts& parts) {
  for (const Value& group : list.list(limits::calendar_entries)) {
    const Window window = read_group(group, window_keys, LocalWindow{parts.zone, {}}).window;
    if (window.end <= window.start) {
      group.at("end").refuse("a window must end after its start, " + group.at("start").written());
    }
    parts.windows.push_back(window);
  }
}

constexpr std::array keys{
    Key<CalendarParts>{
        "timezone", [](const Value& value, CalendarParts& to) { to.zone = read_time_zone(value); }},
    Key<CalendarParts>{"holidays", read_holidays_file},
    Key<CalendarParts>{"prime_hours", read_prime_hours},
    Key<CalendarParts>{"holiday_dates", read_holiday_dates},
    Key<CalendarParts>{"holiday_days", read_holiday_days},
    Key<CalendarParts>{"holiday_year", read_holiday_year},
    Key<CalendarParts>{"dedicated_windows", read_dedicated_windows},
};

// The hours in force, wherever they came from.
std::string week_text(const WeekHours& week) {
  std::string text = "{ ";
  for (const auto& [key, hours] : summarise(week)) {
    text.append(key).append(" = ").append(quote(to_text(hours))).append("; ");
  }
  return text + "}";
}

void list_settings(const CalendarParts& parts) {
  Reading& reading = parts.reading;
  reading.list_setting("timezone", "the machine's");
  reading.list_setting("holidays", quote(""));
  const std::string hours = week_text(parts.schedule.week);
  reading.loaded.settings.push_back(
      {"prime_hours", hours, hours, parts.schedule.week == WeekHours{}});
  reading.list_setting("holiday_dates", "[]");
  reading.list_setting("holiday_days", "[]");
  reading.list_setting("holiday_year", "none");
  reading.list_setting("dedicated_windows", "[]");
}

}  // namespace

KeyNames calendar_keys() { return names_in(keys); }

void read_calendar(Reading& reading) {
  const auto zone = reading.root.find("timezone") ? cctz::time_zone() : machine_time_zone();
  CalendarParts parts{reading, zone.value_or(cctz::time_zone()), {}, {}};
  read_keys(reading.root, keys, parts);
  const Calendar calendar(parts.zone, parts.schedule, parts.windows);
  const bool period_changes = calendar.has(Period::prime) && calendar.has(Period::non_prime);
  if (!zone && (period_changes || !parts.windows.empty())) {
    reading.root.fail("the environment's TZ is not the name of a time zone",
                      "set the key timezone, as in timezone = \"Europe/Berlin\";");
  }
  reading.loaded.config.calendar = calendar;
  list_settings(parts);
}

}  // namespace runorder::config
