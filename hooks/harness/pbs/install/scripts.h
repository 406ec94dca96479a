#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What PBS runs for us.
namespace runorder::harness::pbs_install {

struct Wrapper {
  std::string program;
  std::vector<std::string> arguments;
  std::string log_folder;          // the scheduler's
  std::int64_t alarm_seconds = 0;  // the scheduler's server_dyn_res_alarm
};

// The server_dyn_res script. Whatever the program does, it answers before the alarm.
std::string wrapper_script(const Wrapper& wrapper);

// The queuejob hook, which holds a new job back until we have seen it.
std::string hook_script();

}  // namespace runorder::harness::pbs_install
