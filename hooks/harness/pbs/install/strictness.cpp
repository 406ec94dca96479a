#include "hooks/harness/pbs/install/strictness.h"

#include <algorithm>

namespace runorder::harness::pbs_install {

Strictness strictness_for_pbs(host::Instance& ours, host::Instance& pbs_calendar,
                              std::int64_t now) {
  constexpr std::int64_t year_seconds = std::int64_t{366} * 86'400;
  Strictness strictness;
  bool is_always_strict = true;
  bool calendars_agree = true;
  for (std::int64_t time = now; time < now + year_seconds;) {
    const runorder_rules rules = ours.get_rules(time);
    const runorder_rules theirs = pbs_calendar.get_rules(time);
    // PBS has one depth for both periods.
    const bool is_strict =
        rules.strict_ordering == 1 &&
        strictness.backfill_depth.value_or(rules.backfill_depth) == rules.backfill_depth;
    if (is_strict) strictness.backfill_depth = rules.backfill_depth;
    strictness.is_strict.at(rules.period) = is_strict;
    is_always_strict = is_always_strict && is_strict;
    calendars_agree = calendars_agree && rules.period == theirs.period;
    time = std::max(std::min(rules.period_end, theirs.period_end), time + 1);
  }
  if (is_always_strict) return {{true, true}, strictness.backfill_depth};
  return calendars_agree ? strictness : Strictness{};
}

}  // namespace runorder::harness::pbs_install
