#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/calendar/prime_schedule.h"

namespace runorder {

// About a line that PBS drops, or reads otherwise than its author will have meant.
struct LineRemark {
  std::size_t line = 0;  // from 1; 0 if it is about the whole file
  std::string text;      // printable ASCII; says what becomes of the line
};

struct PbsHolidays {
  // 0 if the file gives none. PBS then has prime time always, and `schedule` is the default.
  int year = 0;
  PrimeSchedule schedule;  // its only holidays are days_of_year
  std::vector<LineRemark> remarks;
};

// Reads the text of a PBS `holidays` file as OpenPBS does, except that a byte order mark and
// carriage returns do no harm. No text is refused.
PbsHolidays parse_pbs_holidays(std::string_view text);

}  // namespace runorder
