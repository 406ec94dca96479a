#include <fmt/core.h>

#include "hooks/harness/snapshot/job_states.h"
#include "hooks/harness/snapshot/snapshot.h"
#include "hooks/harness/text/json_writer.h"

namespace runorder::harness {
namespace {

class SnapshotWriter {
 public:
  SnapshotWriter(const Snapshot& snapshot, std::ostream& out) : snapshot_(snapshot), json_(out) {}

  void write() {
    json_.begin_object().field("now", snapshot_.now);
    write_pools();
    write_queues();
    write_usage();
    json_.key("jobs").begin_array();
    for (std::uint32_t row = 0; row < snapshot_.jobs.size(); row = snapshot_.next_job(row)) {
      write_job(row);
    }
    json_.end_array().end_object();
  }

 private:
  void write_number(std::string_view key, std::int64_t number, std::int64_t usual = 0) {
    if (number != usual) json_.field(key, number);
  }

  void write_name(std::string_view key, runorder_name name) {
    if (name != 0) json_.field(key, snapshot_.text_of(name));
  }

  void write_pool(const runorder_pool& pool) {
    json_.begin_object();
    write_name("name", pool.name);
    write_number("ncpus", pool.ncpus, RUNORDER_UNLIMITED);
    write_number("mem_kb", pool.mem_kb, RUNORDER_UNLIMITED);
    write_number("ngpus", pool.ngpus, RUNORDER_UNLIMITED);
    json_.end_object();
  }

  void write_pools() {
    json_.key("capacity");
    write_pool(snapshot_.pools.at(0));
    if (snapshot_.pools.size() == 1) return;
    json_.key("pools").begin_array();
    for (std::size_t i = 1; i < snapshot_.pools.size(); ++i) write_pool(snapshot_.pools[i]);
    json_.end_array();
  }

  void write_queues() {
    json_.key("queues").begin_array();
    for (const runorder_queue& queue : snapshot_.queues) {
      json_.begin_object();
      write_name("name", queue.name);
      if (queue.pool != 0) write_name("pool", snapshot_.pools.at(queue.pool).name);
      json_.field("priority", queue.priority);
      json_.field("started", (queue.flags & RUNORDER_QUEUE_STOPPED) == 0);
      write_number("backfill_depth", queue.backfill_depth, RUNORDER_UNSET);
      json_.end_object();
    }
    json_.end_array();
  }

  void write_usage() {
    if (snapshot_.usage_seeds) {
      json_.key("usage").begin_object();
      for (const Snapshot::Seed& seed : *snapshot_.usage_seeds) json_.field(seed.share, seed.usage);
      json_.end_object();
    }
    if (snapshot_.usage_as_of) json_.field("usage_as_of", *snapshot_.usage_as_of);
  }

  void write_job(std::uint32_t row) {
    const runorder_job& job = snapshot_.jobs[row];
    json_.begin_object().field("id", snapshot_.job_id(row)).field("queue", snapshot_.queue_of(row));
    if (const std::uint32_t end = snapshot_.next_job(row); end > row + 1) {
      json_.key("other_queues").begin_array();
      for (std::uint32_t other = row + 1; other < end; ++other) {
        json_.value(snapshot_.queue_of(other));
      }
      json_.end_array();
    }
    json_.field("state", job_state_names.at(job.state));
    write_name("user", job.user);
    write_name("group", job.group);
    write_name("account", job.account);
    write_name("share", job.share);
    if ((job.flags & RUNORDER_JOB_UNVOUCHED) != 0) json_.field("unvouched", true);
    json_.field("priority", job.priority).field("ncpus", job.ncpus);
    write_number("qos_priority", job.qos_priority);
    write_number("mem_kb", job.mem_kb);
    write_number("ngpus", job.ngpus);
    write_number("walltime", job.walltime_seconds);
    write_number("cput", job.cput_seconds);
    if ((job.flags & RUNORDER_JOB_HAS_CHARGE) != 0) json_.field("charge", job.charge);
    write_resources(row);
    write_times(job);
    if ((job.flags & RUNORDER_JOB_REJECT) != 0) json_.field("reject", true);
    json_.end_object();
  }

  void write_times(const runorder_job& job) {
    json_.key("qtime");
    if (job.submit_rank == 0) {
      json_.value(job.submit_time);
    } else {
      constexpr std::uint32_t last_microsecond = 999'999;
      json_.literal(
          fmt::format("{}.{:06}", job.submit_time, std::min(job.submit_rank, last_microsecond)));
    }
    write_number("etime", job.eligible_time);
    const bool has_ended = job.state == RUNORDER_JOB_FINISHED;
    if (has_ended || job.state == RUNORDER_JOB_RUNNING) json_.field("start", job.start_time);
    if (has_ended) json_.field("end", job.end_time);
  }

  void write_resources(std::uint32_t row) {
    const auto& values = snapshot_.resource_values();
    while (resource_ < values.size() && values[resource_].job < row) ++resource_;
    if (resource_ == values.size() || values[resource_].job != row) return;
    json_.key("resources").begin_object();
    for (; resource_ < values.size() && values[resource_].job == row; ++resource_) {
      json_.field(snapshot_.text_of(values[resource_].name), values[resource_].value);
    }
    json_.end_object();
  }

  const Snapshot& snapshot_;
  JsonWriter json_;
  std::size_t resource_ = 0;
};

}  // namespace

void write_snapshot(const Snapshot& snapshot, std::ostream& out) {
  SnapshotWriter(snapshot, out).write();
}

}  // namespace runorder::harness
