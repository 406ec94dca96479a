#pragma once

#include <array>
#include <string_view>

namespace runorder::harness {

// Indexed by RUNORDER_JOB_QUEUED and its fellows.
inline constexpr std::array<std::string_view, 5> job_state_names = {"queued", "running", "held",
                                                                    "finished", "blocked"};

}  // namespace runorder::harness
