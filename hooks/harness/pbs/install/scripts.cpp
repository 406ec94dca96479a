#include "hooks/harness/pbs/install/scripts.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "hooks/pbs/cluster/marks.h"

namespace runorder::harness::pbs_install {
namespace {

constexpr std::int64_t default_alarm_seconds = 30;

// A script that ends without printing costs the scheduler its whole alarm, and one that has not
// ended when it has printed costs it 250 ms: hence the last line.
constexpr const char* wrapper_text = R"sh(#!/bin/sh
# Written by `runorder pbs install`. pbs_sched runs this before each cycle, and takes what it prints
# as the server's runorder_go: with 1, marked jobs are held back, and with 0, none is.
log={log_folder}/$(date +%Y%m%d)
run() {{
  limit=$1
  shift
  timeout -k 1 "$limit" {program} "$@" </dev/null 2>>"$log"
}}
hold=$(run {limit} --seconds {write_seconds}{arguments})
status=$?
if [ "$status" != 0 ]; then
  hold=0
  case $status in
    124) why="it took more than {limit} s; the server may be busy" ;;
    126 | 127) why="the program cannot be run" ;;
    1 | 2) why="see the line above" ;;
    *) why="it ended with status $status" ;;
  esac
  echo "$(date '+%m/%d/%Y %H:%M:%S');0001;runorder;Sched;runorder;ordering failed ($why):" \
    "PBS goes on with the last ranks, and no job is held back" >>"$log"
  run {restore_limit} --restore-arrays >/dev/null
fi
(sleep 0.02; echo "$hold") &
)sh";

// A hook that raises an exception rejects the job. A job that may be routed away gets no mark:
// a server that lacks the resource refuses it, and PBS then deletes it.
constexpr const char* hook_text = R"py(# Written by `runorder pbs install`.
import pbs

def may_leave(name, seen):
    if "@" in name:
        return True
    if name in seen:
        return False
    seen.add(name)
    destinations = pbs.server().queue(name).route_destinations
    return bool(destinations) and any(
        may_leave(each.strip(), seen) for each in str(destinations).split(","))

try:
    job = pbs.event().job
    queue = str(job.queue or pbs.server().default_queue).split("@")[0]
    if not may_leave(queue, set()):
        job.Resource_List["{}"] = False
except Exception as error:
    pbs.logmsg(pbs.LOG_WARNING, "runorder: cannot mark a new job: %s" % error)
)py";

std::string shell_word(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

}  // namespace

std::string wrapper_script(const Wrapper& wrapper) {
  const std::int64_t alarm =
      wrapper.alarm_seconds > 0 ? wrapper.alarm_seconds : default_alarm_seconds;
  const std::int64_t limit = std::max<std::int64_t>(alarm * 2 / 3, 1);
  std::string arguments;
  for (const std::string& argument : wrapper.arguments) {
    arguments += (argument.starts_with("--") ? " \\\n  " : " ") + shell_word(argument);
  }
  return fmt::format(fmt::runtime(wrapper_text),
                     fmt::arg("log_folder", shell_word(wrapper.log_folder)),
                     fmt::arg("program", shell_word(wrapper.program)), fmt::arg("limit", limit),
                     fmt::arg("write_seconds", std::max<std::int64_t>(limit * 3 / 4, 1)),
                     fmt::arg("restore_limit", std::max<std::int64_t>(alarm / 6, 1)),
                     fmt::arg("arguments", arguments));
}

std::string hook_script() { return fmt::format(fmt::runtime(hook_text), pbs::go_resource); }

}  // namespace runorder::harness::pbs_install
