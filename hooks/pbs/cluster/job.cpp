#include "hooks/pbs/cluster/job.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "hooks/pbs/cluster/indices.h"
#include "hooks/pbs/server/values.h"

namespace runorder::pbs {
namespace {

constexpr std::int64_t microseconds_per_second = 1'000'000;

JobState state_of(std::string_view letter) {
  if (letter == "Q" || letter == "B") return JobState::queued;
  if (letter == "R" || letter == "E") return JobState::running;
  if (letter == "S" || letter == "U") return JobState::suspended;
  if (letter == "F" || letter == "X" || letter == "M") return JobState::ended;
  return JobState::held;
}

// Bounded, so that no sum or product of times overflows.
std::int64_t seconds_of(std::string_view text) {
  constexpr double latest = 1e12;
  return static_cast<std::int64_t>(std::clamp(parse_amount(text).value_or(0), 0.0, latest));
}

// From "Queued:3 Running:1 Exiting:0 Expired:1 ".
std::int64_t count_in_state(std::string_view counts, std::string_view label) {
  for (const std::string_view count : split(counts, ' ')) {
    if (!count.starts_with(label)) continue;
    return std::clamp<std::int64_t>(parse_integer(count.substr(label.size())).value_or(0), 0,
                                    max_subjobs);
  }
  return 0;
}

std::shared_ptr<const Array> read_array(const Record& record) {
  auto array = std::make_shared<Array>();
  array->submitted = record.get("array_indices_submitted");
  array->remaining = record.get("array_indices_remaining");
  array->queued = count_indices(array->remaining);
  const std::string_view counts = record.get("array_state_count");
  array->running = count_in_state(counts, "Running:");
  array->exiting = count_in_state(counts, "Exiting:");
  const std::int64_t size =
      std::max(count_indices(array->submitted), array->queued + array->running + array->exiting);
  array->cap = ArrayCap(record, size);
  return array;
}

void read_resources(const Record& record, Job& job) {
  boost::hash_combine(job.kind, job.user);
  boost::hash_combine(job.kind, job.queue);
  for (const auto& [name, resource, value] : record.attributes) {
    if (name != "Resource_List" || resource == cap_resource) continue;
    if (resource == rank_resource) {
      job.rank = parse_integer(value).value_or(0);
    } else if (resource == go_resource) {
      job.is_held_back = true;  // an operator's True is cleared as well
    } else {
      boost::hash_combine(job.kind, resource);
      boost::hash_combine(job.kind, value);
      if (const auto amount = parse_amount(value)) job.amounts.push_back({resource, *amount});
    }
  }
}

void read_times(const Record& record, std::int64_t now, Job& job) {
  // Only managers and operators see queue_rank, and a subjob's is the time of its start.
  constexpr std::int64_t first_rank_in_microseconds = 100'000'000'000'000;
  const std::int64_t queue_rank = parse_integer(record.get("queue_rank")).value_or(0);
  job.submit_microseconds = queue_rank >= first_rank_in_microseconds && index_of(job.id).empty()
                                ? queue_rank
                                : seconds_of(record.get("qtime")) * microseconds_per_second;
  const std::string_view accrued = record.get("eligible_time");
  job.eligible_time = accrued.empty() ? seconds_of(record.get("etime"))
                                      : std::max<std::int64_t>(now - seconds_of(accrued), 0);
  job.start_time = seconds_of(record.get("stime"));
  if (job.state != JobState::ended) return;
  job.end_time = seconds_of(record.get("obittime"));
  if (job.end_time < job.start_time) {
    job.end_time = job.start_time + seconds_of(record.get("resources_used", "walltime"));
  }
}

}  // namespace

double Job::amount(std::string_view resource) const {
  const auto found = std::ranges::find(amounts, resource, &Amount::resource);
  return found == amounts.end() ? 0 : found->value;
}

Job read_job(const Record& record, std::int64_t now) {
  Job job;
  job.id = record.name;
  job.queue = record.get("queue");
  job.user = record.get("euser");
  if (job.user.empty()) {
    const std::string_view owner = record.get("Job_Owner");
    job.user = owner.substr(0, owner.find('@'));
  }
  job.group = record.get("egroup");
  job.account = record.get("Account_Name");
  job.project = record.get("project");
  job.state = state_of(record.get("job_state"));
  job.priority = static_cast<std::int32_t>(parse_integer(record.get("Priority")).value_or(0));
  read_resources(record, job);
  read_times(record, now, job);
  if (job.id.find("[]") != std::string::npos) job.array = read_array(record);
  return job;
}

bool echoes_its_array(const Record& record) {
  return !index_of(record.name).empty() && record.get("array_index").empty();
}

std::vector<const char*> job_attributes(const Record& server) {
  std::vector<const char*> names{"job_state",
                                 "queue",
                                 "Job_Owner",
                                 "euser",
                                 "egroup",
                                 "Account_Name",
                                 "project",
                                 "Priority",
                                 "queue_rank",
                                 "qtime",
                                 "etime",
                                 "stime",
                                 "Resource_List",
                                 "array_indices_submitted",
                                 "array_indices_remaining",
                                 "array_state_count",
                                 "max_run_subjobs",
                                 "topjob_ineligible"};
  if (is_true(server.get("eligible_time_enable"))) names.push_back("eligible_time");
  return names;
}

std::vector<const char*> all_job_attributes() {
  std::vector<const char*> names = job_attributes({});
  names.insert(names.end(), {"eligible_time", "obittime", "resources_used", "array_index"});
  return names;
}

}  // namespace runorder::pbs
