#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "hooks/common/instance.h"

namespace runorder::harness::pbs_install {

// How much of a configuration's strict ordering PBS can enforce itself. That is better than holding
// jobs back, because PBS plans starts node by node, and no job has to be rewritten.
struct Strictness {
  std::array<bool, 2> is_strict{};  // by RUNORDER_PRIME and RUNORDER_NON_PRIME
  std::optional<std::int32_t> backfill_depth;
};

// `pbs_calendar` has PBS's own prime time, which decides which of its settings applies.
Strictness strictness_for_pbs(host::Instance& ours, host::Instance& pbs_calendar, std::int64_t now);

}  // namespace runorder::harness::pbs_install
