#include "core/shares/charge_span.h"

namespace runorder {

// A clock that steps back would replay charged time, so usage stands still while it is behind. If
// it stays behind and keeps running, it was the earlier reading that was wrong: waiting for that
// one, perhaps years ahead, would end all charging and decay.
ChargeSpan next_span(const ChargeMark& mark, Time now) {
  constexpr Seconds seconds_to_believe = 600;
  constexpr std::uint32_t cycles_to_believe = 10;

  const Time charged = mark.charged_until.value_or(0);
  if (now >= charged) {
    return {charged, now, 0, {now}};
  }
  const bool just_fell_behind = mark.cycles_behind == 0 || now < mark.behind_since;
  const ChargeMark behind{
      charged, just_fell_behind ? now : mark.behind_since,
      just_fell_behind ? 1 : std::min(mark.cycles_behind + 1, cycles_to_believe)};
  const bool believed = now - behind.behind_since >= seconds_to_believe &&
                        behind.cycles_behind >= cycles_to_believe &&
                        charged - now > seconds_to_believe;
  if (believed) {
    return {now, now, charged - now, {now}};
  }
  return {charged, charged, 0, behind};
}

}  // namespace runorder
