#include <nlohmann/json.hpp>
#include <random>

#include "core/calendar/pbs_holidays.h"
#include "tests/config/loading.h"
#include "tests/support/files.h"

namespace runorder {
namespace {

cctz::time_zone zone_named(const std::string& name) {
  cctz::time_zone zone;
  EXPECT_TRUE(cctz::load_time_zone(name, &zone)) << name;
  return zone;
}

// "prime until 2027-01-04 17:30 CET"
std::string span_at(std::string_view config, Time time) {
  const Calendar calendar = load(config).config.calendar;
  const PeriodSpan span = calendar.period_at(time);
  return (span.period == Period::prime ? "prime until " : "non-prime until ") +
         calendar.format(span.end);
}

Period plain_period(const PrimeSchedule& schedule, const cctz::time_zone& zone, Time time) {
  const auto clock = cctz::convert(cctz::time_point<cctz::seconds>(cctz::seconds(time)), zone);
  const cctz::civil_day day(clock);
  const Holidays& holidays = schedule.holidays;
  if (holidays.dates.contains(day) || holidays.days_of_year.contains(cctz::get_yearday(day)) ||
      holidays.every_year.contains({day.month(), day.day()})) {
    return Period::non_prime;
  }
  const auto [start, end] = schedule.week.at(static_cast<std::size_t>(cctz::get_weekday(day)));
  const int minute = clock.hour() * 60 + clock.minute();
  const bool prime =
      start > end ? !(end <= minute && minute < start) : start <= minute && minute < end;
  return prime ? Period::prime : Period::non_prime;
}

void check_recorded_point(const Calendar& calendar, const nlohmann::json& point) {
  const PeriodSpan span = calendar.period_at(point[0]);
  EXPECT_EQ(span.period == Period::prime ? "prime" : "non_prime", point[1]) << point;
  const Time estimate = point[2].is_null() ? never : point[2].get<Time>();
  // A quirk is a point at which PBS's estimate is not its own next change.
  EXPECT_EQ(span.end != estimate, point[3].get<bool>()) << point << " " << span.end;
}

TEST(Calendar, MatchesOpenPbsRecordings) {
  std::size_t points = 0;
  for (const std::string file : {"periods.json", "dst.json"}) {
    const std::string path = test_support::source_path("tests/recordings/prime/" + file);
    for (const auto& recording : nlohmann::json::parse(test_support::read_file(path))) {
      SCOPED_TRACE(recording["name"].get<std::string>());
      const auto& text = recording["holidays"];
      const Calendar calendar(
          zone_named(recording["timezone"]),
          parse_pbs_holidays(text.is_null() ? "" : text.get<std::string>()).schedule, {});
      for (const auto& point : recording["points"]) {
        check_recorded_point(calendar, point);
        ++points;
      }
    }
  }
  EXPECT_EQ(points, 1978);
}

constexpr Seconds half_hour = 1800;

PrimeSchedule random_schedule(std::mt19937& random, cctz::civil_day around) {
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  // The small hours are where clocks jump.
  const auto boundary = [&] { return 30 * (below(2) == 0 ? below(8) : below(49)); };
  PrimeSchedule schedule;
  const DayHours usual = below(2) == 0 ? DayHours::all() : DayHours::none();
  const int variety = below(8);
  for (DayHours& hours : schedule.week) {
    hours = below(7) < variety ? DayHours{boundary(), boundary()} : usual;
  }
  const cctz::civil_day yearly = around + below(30) - 10;
  schedule.holidays.dates.insert(around + below(30) - 10);
  schedule.holidays.days_of_year.insert(cctz::get_yearday(around + below(30) - 10));
  schedule.holidays.every_year.emplace(yearly.month(), yearly.day());
  return schedule;
}

TEST(Calendar, AgreesWithReadingTheClockEveryHalfHour) {
  // Jumps of an hour, of half an hour, at midnight and of a whole day; a year's end; a leap day.
  const std::vector<std::pair<std::string, cctz::civil_day>> places{
      {"Europe/Berlin", cctz::civil_day(2027, 3, 28)},
      {"Europe/Berlin", cctz::civil_day(2027, 10, 31)},
      {"America/New_York", cctz::civil_day(2900, 11, 7)},
      {"Australia/Lord_Howe", cctz::civil_day(2027, 4, 4)},
      {"America/Sao_Paulo", cctz::civil_day(2018, 2, 18)},
      {"America/Sao_Paulo", cctz::civil_day(2017, 10, 15)},
      {"America/Havana", cctz::civil_day(2024, 11, 3)},
      {"Pacific/Apia", cctz::civil_day(2011, 12, 30)},
      {"Asia/Kolkata", cctz::civil_day(2028, 12, 31)},
      {"UTC", cctz::civil_day(2028, 2, 29)},
      {"UTC", cctz::civil_day(1970, 1, 1)}};
  std::mt19937 random(1);
  for (int round = 0; round < 220; ++round) {
    const auto& [name, day] = places[round % places.size()];
    const cctz::time_zone zone = zone_named(name);
    const PrimeSchedule schedule = random_schedule(random, day);
    const Calendar calendar(zone, schedule, {});
    const Time middle = (day - cctz::civil_day()) * seconds_per_day;
    const Time last = middle + 12 * seconds_per_day;
    PeriodSpan expected{plain_period(schedule, zone, last), never};
    for (Time time = last; time > middle - 8 * seconds_per_day; time -= half_hour) {
      if (plain_period(schedule, zone, time) != expected.period) {
        expected = {other(expected.period), time + half_hour};
      }
      const PeriodSpan span = calendar.period_at(time + round % 2 * (half_hour - 1));
      ASSERT_EQ(span.period, expected.period) << name << " round " << round << " at " << time;
      ASSERT_EQ(span.end > last ? never : span.end, expected.end)
          << name << " round " << round << " at " << time;
    }
  }
}

TEST(Calendar, IsAlwaysPrimeByDefault) {
  EXPECT_EQ(Calendar().period_at(0).end, never);
  EXPECT_EQ(Calendar().format(utc(2027, 1, 4, 17, 30) + 5), "2027-01-04 17:30:05 UTC");
  EXPECT_EQ(span_at("", 0), "prime until never");
}

TEST(Calendar, ASkippedBoundaryTakesEffectAtTheJump) {
  EXPECT_EQ(span_at(R"(timezone = "Europe/Berlin"; prime_hours = { sunday = "02:30-12:00"; };)",
                    utc(2027, 3, 27)),
            "non-prime until 2027-03-28 03:00 CEST");
  EXPECT_EQ(span_at(R"(timezone = "Europe/Berlin"; prime_hours = { sunday = "02:10-02:50"; };)",
                    utc(2027, 3, 27)),
            "non-prime until 2027-04-04 02:10 CEST");
}

TEST(Calendar, ARepeatedBoundaryIsMetTwice) {
  const char* config = R"(timezone = "Europe/Berlin"; prime_hours = { sunday = "02:30-12:00"; };)";
  EXPECT_EQ(span_at(config, utc(2027, 10, 31, 0, 0)), "non-prime until 2027-10-31 02:30 CEST");
  EXPECT_EQ(span_at(config, utc(2027, 10, 31, 0, 30)), "prime until 2027-10-31 02:00 CET");
  EXPECT_EQ(span_at(config, utc(2027, 10, 31, 1, 0)), "non-prime until 2027-10-31 02:30 CET");
}

TEST(Calendar, FindsChangesThatAreYearsAway) {
  const std::string zone = R"(timezone = "Europe/Berlin";)";
  EXPECT_EQ(span_at(zone + R"(holiday_dates = "02-29";)", utc(2096, 3, 1)),
            "prime until 2104-02-29 00:00 CET");
  EXPECT_EQ(span_at(zone + "holiday_days = 366;", utc(2025, 1, 1)),
            "prime until 2028-12-31 00:00 CET");
  EXPECT_EQ(span_at(zone + R"(holiday_dates = "9999-07-01";)", 0),
            "prime until 9999-07-01 00:00 CEST");
  EXPECT_EQ(span_at(zone + R"(holiday_dates = "2020-07-01";)", utc(2027, 1, 1)),
            "prime until never");
}

TEST(Calendar, KnowsWhenPrimeTimeNeverComes) {
  EXPECT_EQ(span_at("prime_hours = {};", 0), "non-prime until never");
  PrimeSchedule schedule;
  for (int day = 1; day <= last_day_of_year; ++day) {
    schedule.holidays.days_of_year.insert(day);
  }
  EXPECT_FALSE(Calendar({}, schedule, {}).has(Period::prime));

  // All that is left is the hour that the second Sunday of March lacks.
  schedule = {};
  schedule.week.fill({120, 180});
  std::fill_n(schedule.week.begin(), 6, DayHours::none());
  for (cctz::civil_day day(2000, 3, 15); day != cctz::civil_day(2001, 3, 8); ++day) {
    schedule.holidays.every_year.emplace(day.month(), day.day());
  }
  schedule.holidays.every_year.emplace(2, 29);
  const Calendar calendar(zone_named("America/New_York"), schedule, {});
  EXPECT_EQ(calendar.period_at(utc(2027, 1, 1)).end, never);
}

TEST(Calendar, TakesAnyTime) {
  const Calendar calendar =
      load(
          R"(timezone = "Asia/Tokyo"; prime_hours = { weekday = "6:00-17:30"; }; holiday_days = 1;)")
          .config.calendar;
  for (const Time time : {INT64_MIN, Time{-1}, Time{1} << 42, Time{1} << 55, never - 1}) {
    EXPECT_GT(calendar.period_at(time).end, time);
    EXPECT_FALSE(calendar.format(time).empty());
  }
}

TEST(Calendar, SortsAndMergesDedicatedWindows) {
  const Calendar calendar({}, {}, {{50, 60}, {10, 30}, {15, 20}, {25, 40}, {40, 45}});
  std::vector<Time> edges;
  for (const Window window : calendar.dedicated_windows()) {
    edges.insert(edges.end(), {window.start, window.end});
  }
  EXPECT_EQ(edges, (std::vector<Time>{10, 40, 40, 45, 50, 60}));
}

TEST(Calendar, AWindowTakesTheLaterReadingOfAnAmbiguousTime) {
  const Calendar calendar = load(R"(timezone = "Europe/Berlin";
      dedicated_windows = { start = "2027-03-28 02:30"; end = "2027-10-31T02:30:00"; };)")
                                .config.calendar;
  ASSERT_EQ(calendar.dedicated_windows().size(), 1);
  EXPECT_EQ(calendar.dedicated_windows()[0].start, utc(2027, 3, 28, 1, 30));
  EXPECT_EQ(calendar.dedicated_windows()[0].end, utc(2027, 10, 31, 1, 30));
}

}  // namespace
}  // namespace runorder
