#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hooks/pbs/cluster/marks.h"
#include "hooks/pbs/server/record.h"

namespace runorder::pbs {

enum class JobState : std::uint8_t {
  queued,  // or an array that has begun
  held,    // by hand, by a dependency, until a time, or in transit
  running,
  suspended,
  ended,
};

struct Array {
  std::string submitted;  // lists of indices
  std::string remaining;
  std::int64_t queued = 0;
  std::int64_t running = 0;
  std::int64_t exiting = 0;
  ArrayCap cap;
};

struct Amount {
  std::string resource;
  double value = 0;  // as parse_amount() gives it
};

// A job, an array or a subjob. Times are epoch seconds, and 0 if unset.
struct Job {
  std::string id;
  std::string queue;
  std::string user;
  std::string group;
  std::string account;
  std::string project;
  JobState state = JobState::held;
  std::int32_t priority = 0;
  std::int64_t submit_microseconds = 0;  // PBS's order of submission, which qorder changes
  std::int64_t eligible_time = 0;
  std::int64_t start_time = 0;
  std::int64_t end_time = 0;
  std::vector<Amount>
      amounts;           // its numeric requests, summed over the chunks; an array's per subjob
  std::size_t kind = 0;  // the same for jobs that PBS would place or refuse alike
  std::int64_t rank = 0;
  bool is_held_back = false;
  std::shared_ptr<const Array> array;  // for an array's parent

  double amount(std::string_view resource) const;
};

Job read_job(const Record& record, std::int64_t now);

// A subjob that never ran, or has left the history, is shown with its array's times.
bool echoes_its_array(const Record& record);

// What to ask the server for. Each attribute is sent for every job, so the list is short.
std::vector<const char*> job_attributes(const Record& server);
// With those of jobs that have ended.
std::vector<const char*> all_job_attributes();

}  // namespace runorder::pbs
