#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace runorder::harness::simulate {

using Time = std::int64_t;  // as the trace counts it: epoch seconds less Trace::origin
using Seconds = std::int64_t;
using NameIndex = std::uint32_t;  // into Trace::names

inline constexpr Seconds hour = 3600;
inline constexpr Seconds day = 24 * hour;
inline constexpr NameIndex no_name = 0;

// Within the library's own limits, so that it sets no job of a trace aside as malformed.
inline constexpr std::size_t most_jobs = 16'000'000;
inline constexpr std::size_t most_queues = 10'000;
inline constexpr std::size_t longest_name_bytes = 1024;
inline constexpr std::int64_t most_cpus = (std::int64_t{1} << 27) - 1;
inline constexpr std::int64_t most_mem_kb = (std::int64_t{1} << 44) - 1;
inline constexpr Seconds longest_run = (std::int64_t{1} << 32) - 1;
inline constexpr Time latest_submit = 100'000'000'000;

struct TraceJob {
  std::string id;
  Time submit = 0;
  Seconds run = 0;
  Seconds walltime = 0;  // what the scheduler plans with; at least 1
  std::int64_t mem_kb = 0;
  std::int32_t ncpus = 0;
  std::int32_t ngpus = 0;
  NameIndex user = no_name;
  NameIndex group = no_name;
  NameIndex account = no_name;
  NameIndex share = no_name;
  std::uint32_t queue = 0;  // into Trace::queues

  double cpu_seconds() const { return static_cast<double>(run) * ncpus; }
};

enum class Skip : std::uint8_t {
  malformed,
  not_a_job_end,
  part_of_a_job,
  array_parent,
  repeated,
  never_ran,
  still_running,
  no_processors,
  negative_run_time,
  too_wide,
};

// A name for programs, and one for people.
struct Label {
  std::string_view code;
  std::string_view text;
};

inline constexpr std::array skip_names{
    Label{"malformed", "malformed"},
    Label{"not_a_job_end", "not the record of a job's end"},
    Label{"part_of_a_job", "a step or part of a job"},
    Label{"array_parent", "an array, whose subjobs are replayed"},
    Label{"repeated", "the same run as on an earlier line"},
    Label{"never_ran", "never ran"},
    Label{"still_running", "still running"},
    Label{"no_processors", "no processors"},
    Label{"negative_run_time", "negative run time"},
    Label{"too_wide", "more CPUs than exist"},
};

struct Skipped {
  std::size_t count = 0;
  std::size_t first_line = 0;
};

struct Trace {
  std::string name;
  std::string format;
  std::int64_t origin = 0;  // the epoch second of the trace's time 0
  std::string timezone;     // empty: the machine's
  std::int64_t ncpus = 0;
  std::vector<TraceJob> jobs;       // by submit time, then in the file's order; never empty
  std::vector<std::string> names;   // of users, groups, accounts and shares; the first is ""
  std::vector<std::string> queues;  // in order of first appearance
  std::array<Skipped, skip_names.size()> skipped{};  // by Skip
  std::vector<std::string> notes;                    // what had to be assumed
};

}  // namespace runorder::harness::simulate
