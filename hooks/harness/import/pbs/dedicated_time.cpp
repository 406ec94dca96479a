#include "hooks/harness/import/pbs/dedicated_time.h"

#include <algorithm>
#include <optional>
#include <sstream>

namespace runorder::harness::pbs_import {
namespace {

constexpr int first_year = 1900;  // short years count from here, as in C's struct tm
constexpr int last_year = 9999;

// MM/DD/YYYY HH:MM, as written.
struct Stamp {
  int month = 0;
  int day = 0;
  int year = 0;
  int hour = 0;
  int minute = 0;

  bool read(std::istream& text) {
    return text >> month && text.get() == '/' && text >> day && text.get() == '/' &&
           text >> year >> hour && text.get() == ':' && text >> minute;
  }

  // As with mktime, a field that is out of range carries over.
  cctz::civil_second time() const {
    return cctz::civil_second(year > first_year ? year : year + first_year, month, day, hour,
                              minute);
  }

  bool exists() const {
    const cctz::civil_day date(time().year(), month, day);
    const bool ends_the_day = hour == 24 && minute == 0;
    return date.month() == month && date.day() == day &&
           (ends_the_day || (time().hour() == hour && time().minute() == minute));
  }
};

std::optional<LocalWindow> read_window(const SourceFile& file, const Line& line) {
  std::istringstream text(line.text);
  Stamp start;
  Stamp end;
  if (!start.read(text) || !end.read(text)) {
    file.note(line, "dropped, as in PBS: write MM/DD/YYYY HH:MM MM/DD/YYYY HH:MM");
    return std::nullopt;
  }
  // PBS does this for the start only (test: AWindowWithATwoDigitEndYearHasNoEffect).
  if (start.year < 90) {
    start.year += 100;
  }
  LocalWindow window{start.time(), end.time()};
  if (window.end < window.start) {
    file.note(line, end.year < 100 ? "dropped, as in PBS, which takes the end's year for one of "
                                     "the 1900s: write all four digits"
                                   : "dropped, as in PBS: it ends before it starts");
    return std::nullopt;
  }
  if (window.start.year() < first_year || window.end.year() > last_year) {
    file.note(line, "dropped: the years must lie from 1900 to 9999");
    return std::nullopt;
  }
  if (!start.exists() || !end.exists()) {
    std::ostringstream remark;
    remark << "no such date or time (the month comes first); imported as PBS reads it, "
           << cctz::civil_minute(window.start) << " to " << cctz::civil_minute(window.end);
    file.note(line, remark.str());
  }
  if (window.end == window.start) {
    file.note(line, "has no length, yet PBS lets no job cross it; imported as one second long");
    ++window.end;
  }
  return window;
}

// In PBS no job crosses the end of a window, even if the next has begun. The configuration would
// merge the two, so the later one is cut to start there.
std::vector<LocalWindow> without_overlaps(std::vector<LocalWindow> windows) {
  std::ranges::stable_sort(windows, {}, &LocalWindow::start);
  std::vector<LocalWindow> apart;
  for (LocalWindow window : windows) {
    if (!apart.empty()) {
      window.start = std::max(window.start, apart.back().end);
    }
    if (window.start < window.end) {
      apart.push_back(window);
    }
  }
  return apart;
}

}  // namespace

std::vector<LocalWindow> read_dedicated_time(const SourceFile& file) {
  std::vector<LocalWindow> windows;
  for (const Line& line : file.lines()) {
    if (is_skipped(line.text)) {
      continue;
    }
    if (const std::optional<LocalWindow> window = read_window(file, line)) {
      windows.push_back(*window);
    }
  }
  return without_overlaps(std::move(windows));
}

}  // namespace runorder::harness::pbs_import
