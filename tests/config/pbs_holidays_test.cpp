#include "core/calendar/pbs_holidays.h"

#include "tests/config/loading.h"
#include "tests/support/files.h"

namespace runorder {
namespace {

std::string remarks_of(const PbsHolidays& file) {
  std::string text;
  for (const LineRemark& remark : file.remarks) {
    text += std::to_string(remark.line) + ": " + remark.text + "\n";
  }
  return text;
}

// The lines start at line 4.
PbsHolidays after_a_full_week(const std::string& lines) {
  return parse_pbs_holidays("YEAR 2027\nweekday 0600 1730\nsaturday none all\n" + lines +
                            "\nsunday none all\n");
}

TEST(PbsHolidays, ReadsTheSameHoweverTheFileIsSaved) {
  for (const char* text :
       {"YEAR 2027\nweekday 600 1730\nsaturday none all\nsunday NONE ALL\n 1 Jan 1\n",
        "\xef\xbb\xbfYEAR 2027\r\n* note\r\n\r\nweekday 0600 1730\r\nsaturday none all\r\n"
        "sunday none all\r\n1\r\n",
        "YEAR\t2027\rweekday\t0600\t1730\rsaturday none all\rsunday none all\r\t1"}) {
    const PbsHolidays file = parse_pbs_holidays(text);
    EXPECT_EQ(file.year, 2027);
    EXPECT_EQ(to_text(file.schedule.week[4]), "06:00-17:30");
    EXPECT_EQ(to_text(file.schedule.week[6]), "none");
    EXPECT_EQ(file.schedule.holidays.days_of_year, std::set{1});
    EXPECT_EQ(remarks_of(file), "");
  }
}

TEST(PbsHolidays, WithoutAYearTheFileHasNoEffect) {
  const PbsHolidays file = parse_pbs_holidays("weekday 0600 1730\n1\n");
  EXPECT_EQ(file.schedule.week, WeekHours{});
  EXPECT_TRUE(file.schedule.holidays.empty());
  EXPECT_TRUE(has(remarks_of(file), "0: there is no YEAR line"));
}

TEST(PbsHolidays, AMissingDayAndNoneNoneAreAllPrime) {
  const PbsHolidays file = parse_pbs_holidays("YEAR 2027\nweekday 0600 1730\nsunday none none\n");
  EXPECT_EQ(file.schedule.week[5], DayHours::all());
  EXPECT_EQ(file.schedule.week[6], DayHours::all());
  EXPECT_EQ(remarks_of(file),
            "0: no line gives hours for saturday, so it is prime time all day\n"
            "3: \"none none\" makes sunday prime time all day\n");
}

TEST(PbsHolidays, HoursAfterAKeywordAreIgnored) {
  const PbsHolidays file = after_a_full_week("saturday 0800 1200");
  EXPECT_EQ(file.schedule.week[5], DayHours::none());
  EXPECT_TRUE(has(remarks_of(file), "4: these hours do not take effect"));
}

TEST(PbsHolidays, NamesEachLineThatIsDroppedOrMisread) {
  struct Case {
    std::string line;
    std::string monday;
    std::string remark;
  };
  for (const auto& [line, monday, remark] :
       std::vector<Case>{{"Monday 0800 1200", "06:00-17:30", "\"Monday\" is not YEAR"},
                         {"monday 08:00 12:00", "06:00-17:30", "so the line is dropped"},
                         {"monday 0800 noon", "08:00-17:30", "only the start of prime time"},
                         {"monday 0800", "08:00-17:30", "a time is missing"},
                         {"monday 8 17", "00:08-00:17", "minutes after midnight"},
                         {"monday 0875 2500", "09:00-24:00", "no time of day"},
                         {"monday 0800 0800", "none", "makes monday non-prime time all day"},
                         {"monday 0000 0000", "all", "makes monday prime time all day"},
                         {"monday 0800 none", "all", "makes monday prime time all day"},
                         {"YEAR soon", "06:00-17:30", "not followed by a whole number"},
                         {"367", "06:00-17:30", "not a day of the year"},
                         {"12/25", "06:00-17:30", "read as day 12"},
                         {"184 Jul 16", "06:00-17:30", "day 184 is 2027-07-03"},
                         {"\x1b[2J", "06:00-17:30", "\"\\x1b[2J\""},
                         {"*" + repeated("-", 254) + "42", "06:00-17:30", "a line of its own"}}) {
    const PbsHolidays file = after_a_full_week(line);
    EXPECT_EQ(to_text(file.schedule.week[0]), monday) << line;
    EXPECT_TRUE(has(remarks_of(file), remark));
    EXPECT_TRUE(remarks_of(file).starts_with("4: ")) << line;
  }
}

TEST(PbsHolidays, RealFilesKeepTheirHoursOnceStale) {
  SKIP_WITHOUT_SHARED("files/pbs/holidays");
  for (const std::string name :
       {"openpbs-2017", "pbspro-14.1-2016", "site-thailand-2019", "torque-1999"}) {
    const std::string path = test_support::shared_path("files/pbs/holidays/" + name);
    const LoadedConfig loaded = load(R"(timezone = "UTC"; holidays = ")" + path + "\";");
    EXPECT_EQ(loaded.config.calendar.period_at(utc(2027, 1, 5, 12)).end, utc(2027, 1, 5, 17, 30));
    EXPECT_EQ(loaded.config.calendar.period_at(utc(2027, 1, 1, 12)).period, Period::non_prime);
    EXPECT_TRUE(has(notices_at(loaded.notices, utc(2027, 1, 5)).at(0), "stale"));
  }
}

}  // namespace
}  // namespace runorder
