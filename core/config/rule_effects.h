#pragma once

#include "core/config/config.h"

// What a period's rules come to, over all queues, for a host that must fit itself to them.
namespace runorder {

// By policy: whether it orders some queue in some period.
std::vector<bool> policies_in_use(const Config& config);
bool uses_fair_share(const Config& config, Period period);
bool keeps_reserve(const Config& config, Period period);
// Whether they can forbid the start of a job for which there is room.
bool may_hold_back(const Config& config, Period period);

}  // namespace runorder
