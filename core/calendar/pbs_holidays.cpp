#include "core/calendar/pbs_holidays.h"

#include <algorithm>
#include <span>

#include "core/text/ascii.h"
#include "core/text/lines.h"
#include "core/text/quote.h"

namespace runorder {
namespace {

using Words = std::span<const std::string_view>;

constexpr int latest_year = 9999;
constexpr int end_of_day = 2400;
constexpr std::size_t most_remarks = 1000;
// PBS reads a longer line in pieces, and takes each for a line of its own.
constexpr std::size_t longest_line = 255;

enum class Keyword : std::uint8_t { unset, all, none };

// When prime or non-prime time starts. A keyword wins over the time.
struct Slot {
  Keyword keyword = Keyword::unset;
  int hhmm = 0;
};

struct DaySlots {
  Slot prime;
  Slot non_prime;
  bool named = false;
};

struct HolidayLine {
  std::size_t line;
  int number;
  int month;  // of the date written beside it, or 0
  int day;
};

std::optional<int> parse_integer(std::string_view word) {
  return ascii::parse<int>(word.starts_with('+') ? word.substr(1) : word);
}

std::optional<Slot> parse_slot(std::string_view word) {
  if (word == "all" || word == "ALL") {
    return Slot{Keyword::all};
  }
  if (word == "none" || word == "NONE") {
    return Slot{Keyword::none};
  }
  const auto hhmm = parse_integer(word);
  return hhmm ? std::optional{Slot{Keyword::unset, *hhmm}} : std::nullopt;
}

int month_named(std::string_view word) {
  constexpr std::array<std::string_view, 12> months{"jan", "feb", "mar", "apr", "may", "jun",
                                                    "jul", "aug", "sep", "oct", "nov", "dec"};
  const auto* month = std::ranges::find(months, ascii::to_lower(word.substr(0, 3)));
  return month == months.end() ? 0 : static_cast<int>(month - months.begin()) + 1;
}

// The first minute whose own HHMM is no less, which is how PBS compares.
int minute_of(int hhmm) {
  const int within_day = std::clamp(hhmm, 0, end_of_day);
  return within_day / 100 * 60 + std::min(within_day % 100, 60);
}

DayHours hours_of(const DaySlots& day) {
  const auto& [prime, non_prime, named] = day;
  const bool untouched = prime.keyword == Keyword::unset && prime.hhmm == 0 &&
                         non_prime.keyword == Keyword::unset && non_prime.hhmm == 0;
  if (untouched || prime.keyword == Keyword::all) {
    return DayHours::all();
  }
  if (non_prime.keyword == Keyword::all || prime.keyword == Keyword::none) {
    return DayHours::none();
  }
  const DayHours hours{minute_of(prime.hhmm), minute_of(non_prime.hhmm)};
  if (non_prime.keyword == Keyword::none ||
      (prime.hhmm > non_prime.hhmm && hours.prime_start == hours.non_prime_start)) {
    return DayHours::all();
  }
  return hours.has_prime_time() ? hours : DayHours::none();
}

class Reader {
 public:
  void read_line(std::string_view text) {
    ++line_;
    if (text.size() > longest_line) {
      remark("PBS reads what follows the first 255 bytes of a line as a line of its own");
    }
    for (std::size_t at = 0; at < text.size(); at += longest_line) {
      read_words(ascii::words(text.substr(at, longest_line)));
    }
  }

  PbsHolidays finish() {
    line_ = 0;
    if (result_.year == 0) {
      if (has_content_) {
        remark("there is no YEAR line, so the file has no effect and it is always prime time");
      }
      return std::move(result_);
    }
    for (std::size_t day = 0; day < week_.size(); ++day) {
      result_.schedule.week.at(day) = hours_of(week_.at(day));
      if (!week_.at(day).named) {
        remark("no line gives hours for " + std::string(day_names.at(day)) +
               ", so it is prime time all day");
      }
    }
    for (const HolidayLine& holiday : holidays_) {
      result_.schedule.holidays.days_of_year.insert(holiday.number);
      compare_with_date(holiday);
    }
    std::ranges::stable_sort(result_.remarks, {}, &LineRemark::line);
    return std::move(result_);
  }

 private:
  void remark(std::string text) {
    if (result_.remarks.size() < most_remarks || line_ == 0) {
      result_.remarks.push_back({line_, std::move(text)});
    }
  }

  void read_words(Words words) {
    if (words.empty() || ascii::is_one_of(words[0][0], "#*") ||
        words[0] == "HOLIDAYFILE_VERSION1") {
      return;
    }
    has_content_ = true;
    const auto* day = std::ranges::find(day_names, words[0]);
    if (words[0] == "YEAR") {
      read_year(words);
    } else if (words[0] == "weekday") {
      read_hours(words, std::span(week_).first(weekdays));
    } else if (day != day_names.end()) {
      read_hours(words, std::span(week_).subspan(day - day_names.begin(), 1));
    } else {
      read_holiday(words);
    }
  }

  void read_year(Words words) {
    const auto year = words.size() > 1 ? parse_integer(words[1]) : std::nullopt;
    if (!year) {
      remark("YEAR is not followed by a whole number, so the line is dropped");
      return;
    }
    result_.year = *year == 0 ? 0 : std::clamp(*year, 1, latest_year);
  }

  void read_hours(Words words, std::span<DaySlots> days) {
    const auto prime = slot_in(words, 1);
    const auto non_prime = prime ? slot_in(words, 2) : std::nullopt;
    if (!prime) {
      return;
    }
    DaySlots alone;
    apply(alone, *prime, non_prime);
    bool overruled = false;
    for (DaySlots& day : days) {
      apply(day, *prime, non_prime);
      overruled = overruled || hours_of(day) != hours_of(alone);
    }
    if (!non_prime) {
      return;
    }
    const bool same = prime->keyword == non_prime->keyword && prime->hhmm == non_prime->hhmm;
    const bool mixed = (prime->keyword == Keyword::unset) != (non_prime->keyword == Keyword::unset);
    if (overruled) {
      remark(
          "these hours do not take effect after an earlier \"all\" or \"none\" for the same day");
    } else if (same || mixed) {
      remark(excerpt(std::string(words[1]) + " " + std::string(words[2])) + " makes " +
             std::string(words[0]) + (hours_of(alone) == DayHours::all() ? " " : " non-") +
             "prime time all day");
    }
  }

  std::optional<Slot> slot_in(Words words, std::size_t index) {
    const std::string outcome =
        index == 1 ? ", so the line is dropped" : ", so only the start of prime time is read";
    if (index >= words.size()) {
      remark("a time is missing" + outcome);
      return std::nullopt;
    }
    const auto slot = parse_slot(words[index]);
    if (!slot) {
      remark(excerpt(words[index]) + " is not HHMM, \"all\" or \"none\"" + outcome);
    } else if (slot->hhmm < 0 || slot->hhmm > end_of_day || slot->hhmm % 100 >= 60) {
      remark(excerpt(words[index]) + " is no time of day, and acts as the nearest that is");
    } else if (slot->keyword == Keyword::unset && slot->hhmm != 0 && words[index].size() <= 2) {
      remark(excerpt(words[index]) + " is read as minutes after midnight, not as an hour");
    }
    return slot;
  }

  static void apply(DaySlots& day, Slot prime, std::optional<Slot> non_prime) {
    day.named = true;
    set(day.prime, prime);
    if (!non_prime) {
      return;
    }
    if (non_prime->keyword != Keyword::unset && non_prime->keyword == day.prime.keyword) {
      day.prime.keyword = Keyword::all;
    } else {
      set(day.non_prime, *non_prime);
    }
  }

  // As in OpenPBS, a time does not undo a keyword; see PbsHolidays.HoursAfterAKeywordAreIgnored.
  static void set(Slot& slot, Slot given) {
    slot.keyword = given.keyword == Keyword::unset ? slot.keyword : given.keyword;
    slot.hhmm = given.hhmm;
  }

  void read_holiday(Words words) {
    const std::string_view word = words[0];
    const std::string_view digits = word.substr(0, word.find_first_not_of("0123456789", 1));
    const auto number = parse_integer(digits);
    if (!number) {
      remark(excerpt(word) +
             " is not YEAR, a day's name in lower case or a number, so the line is dropped");
      return;
    }
    if (*number < 1 || *number > last_day_of_year) {
      remark(excerpt(word) + " is not a day of the year from 1 to 366, so the line is dropped");
      return;
    }
    if (digits != word) {
      remark(excerpt(word) + " is read as day " + std::to_string(*number) + " of the year");
    }
    const auto day = words.size() > 2 ? parse_integer(words[2]) : std::nullopt;
    holidays_.push_back({line_, *number, day ? month_named(words[1]) : 0, day.value_or(0)});
  }

  void compare_with_date(const HolidayLine& holiday) {
    const cctz::civil_day date = cctz::civil_day(result_.year, 1, 1) + (holiday.number - 1);
    if (holiday.month != 0 && (date.month() != holiday.month || date.day() != holiday.day)) {
      line_ = holiday.line;
      remark("day " + std::to_string(holiday.number) + " is " + to_text(date) +
             ", not the date written beside it; the number counts");
    }
  }

  PbsHolidays result_;
  std::array<DaySlots, day_names.size()> week_{};
  std::vector<HolidayLine> holidays_;
  std::size_t line_ = 0;
  bool has_content_ = false;
};

}  // namespace

PbsHolidays parse_pbs_holidays(std::string_view text) {
  text = ascii::without_byte_order_mark(text);
  Reader reader;
  while (!text.empty()) {
    reader.read_line(take_line(text));
  }
  return reader.finish();
}

}  // namespace runorder
