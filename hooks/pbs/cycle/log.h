#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace runorder::pbs {

using Log = std::function<void(std::string_view message)>;

// A line as in the scheduler's log, which is where the wrapper sends our stderr.
void log_to_stderr(std::string_view message) noexcept;

}  // namespace runorder::pbs
