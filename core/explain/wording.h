#pragma once

#include <string>

#include "core/cycle/cycle_state.h"

// How explanations write names, amounts and times.
namespace runorder::wording {

std::string count(std::int64_t number, const char* noun);  // "1 CPU", "16 CPUs"
std::string memory(std::int64_t kb);                       // "1.5 GB"
std::string duration(Seconds seconds);                     // "2 h 30 min"
const char* period(Period period);                         // "prime time"

std::string job(const CycleState& cycle, JobIndex job);
std::string queue(const CycleState& cycle, JobIndex job);  // "queue Q1"
// " in pool gpu", or nothing if there is just one.
std::string in_pool(const CycleState& cycle, std::uint32_t pool);
std::string time(const CycleState& cycle, Time time);

}  // namespace runorder::wording
