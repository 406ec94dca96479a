#pragma once

#include <runorder.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "hooks/harness/snapshot/job_states.h"
#include "hooks/harness/snapshot/json_field.h"

// The keys of a snapshot's pools, queues and jobs. Each entry's `name` is its first rule's key.
namespace runorder::harness {

struct PoolEntry {
  std::string_view name;
  runorder_pool row{RUNORDER_UNLIMITED, RUNORDER_UNLIMITED, RUNORDER_UNLIMITED};
};

struct QueueEntry {
  std::string_view name;
  std::string_view pool;
  std::int32_t priority = 0;
  std::int32_t backfill_depth = RUNORDER_UNSET;
  bool started = true;
};

struct JobEntry {
  std::string_view name;
  std::string_view queue;
  std::string_view user;
  std::string_view group;
  std::string_view account;
  std::string_view share;
  std::optional<Timestamp> qtime;
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end;
  std::vector<std::string_view> other_queues;
  std::vector<std::pair<std::string_view, double>> resources;
  runorder_job row{.ncpus = 1};
};

inline std::int32_t read_priority(JsonField& field) {
  return static_cast<std::int32_t>(field.integer(INT32_MIN, INT32_MAX));
}

inline std::int32_t read_count(JsonField& field) {
  return static_cast<std::int32_t>(field.integer(0, most::count));
}

inline std::uint32_t read_state(JsonField& field) {
  const auto* found = std::ranges::find(job_state_names, field.text());
  if (found == job_state_names.end()) {
    field.refuse(fmt::format("one of {}", fmt::join(job_state_names, ", ")));
  }
  return static_cast<std::uint32_t>(found - job_state_names.begin());
}

inline void read_other_queues(JsonField& field, JobEntry& job) {
  field.for_each_element("each of other_queues",
                         [&job](JsonField queue) { job.other_queues.push_back(queue.text()); });
}

inline void read_resources(JsonField& field, JobEntry& job) {
  field.for_each_member([&job](JsonField resource) {
    if (resource.is_null()) return;
    job.resources.emplace_back(resource.key_as_name(),
                               resource.number(-most::resource, most::resource));
  });
}

inline void read_charge(JsonField& field, JobEntry& job) {
  job.row.charge = field.number(0, most::charge);
  job.row.flags |= RUNORDER_JOB_HAS_CHARGE;
}

template <std::uint32_t flag>
void read_flag(JsonField& field, JobEntry& job) {
  if (field.flag()) job.row.flags |= flag;
}

inline constexpr auto pool_rules = std::to_array<KeyRule<PoolEntry>>({
    {"name", [](auto& in, auto& pool) { pool.name = in.text(); }},
    {"ncpus", [](auto& in, auto& pool) { pool.row.ncpus = in.integer(0, most::capacity); }},
    {"mem_kb", [](auto& in, auto& pool) { pool.row.mem_kb = in.integer(0, most::capacity); }},
    {"ngpus", [](auto& in, auto& pool) { pool.row.ngpus = in.integer(0, most::capacity); }},
});

inline constexpr auto queue_rules = std::to_array<KeyRule<QueueEntry>>({
    {"name", [](auto& in, auto& queue) { queue.name = in.text(); }},
    {"pool", [](auto& in, auto& queue) { queue.pool = in.text(); }},
    {"priority", [](auto& in, auto& queue) { queue.priority = read_priority(in); }},
    {"started", [](auto& in, auto& queue) { queue.started = in.flag(); }},
    {"backfill_depth",
     [](auto& in, auto& queue) {
       queue.backfill_depth = static_cast<std::int32_t>(in.integer(0, most::backfill_depth));
     }},
});

inline constexpr auto job_rules = std::to_array<KeyRule<JobEntry>>({
    {"id", [](auto& in, auto& job) { job.name = in.text(); }},
    {"queue", [](auto& in, auto& job) { job.queue = in.text(); }},
    {"user", [](auto& in, auto& job) { job.user = in.text(); }},
    {"group", [](auto& in, auto& job) { job.group = in.text(); }},
    {"account", [](auto& in, auto& job) { job.account = in.text(); }},
    {"share", [](auto& in, auto& job) { job.share = in.text(); }},
    {"priority", [](auto& in, auto& job) { job.row.priority = read_priority(in); }},
    {"ncpus", [](auto& in, auto& job) { job.row.ncpus = read_count(in); }},
    {"mem_kb", [](auto& in, auto& job) { job.row.mem_kb = in.integer(0, most::mem_kb); }},
    {"ngpus", [](auto& in, auto& job) { job.row.ngpus = read_count(in); }},
    {"walltime",
     [](auto& in, auto& job) { job.row.walltime_seconds = in.integer(0, most::walltime); }},
    {"cput", [](auto& in, auto& job) { job.row.cput_seconds = in.integer(0, most::cput); }},
    {"qtime", [](auto& in, auto& job) { job.qtime = in.time(); }},
    {"state", [](auto& in, auto& job) { job.row.state = read_state(in); }},
    {"start", [](auto& in, auto& job) { job.start = in.time().seconds; }},
    {"end", [](auto& in, auto& job) { job.end = in.time().seconds; }},
    {"reject", read_flag<RUNORDER_JOB_REJECT>},
    {"etime", [](auto& in, auto& job) { job.row.eligible_time = in.time().seconds; }},
    {"qos_priority",
     [](auto& in,
        auto&
            job) { job.row.qos_priority = static_cast<std::uint32_t>(in.integer(0, UINT32_MAX)); }},
    {"charge", read_charge},
    {"resources", read_resources},
    {"unvouched", read_flag<RUNORDER_JOB_UNVOUCHED>},
    {"other_queues", read_other_queues},
});

}  // namespace runorder::harness
