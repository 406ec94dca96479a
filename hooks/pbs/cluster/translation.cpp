#include "hooks/pbs/cluster/translation.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/model/limits.h"
#include "hooks/pbs/cluster/indices.h"
#include "hooks/pbs/cluster/pools.h"
#include "hooks/pbs/server/values.h"

namespace runorder::pbs {
namespace {

constexpr std::array<std::string_view, 5> row_resources{"ncpus", "mem", "ngpus", "walltime",
                                                        "cput"};

// PBS accepts more than runorder.h does. The library would set such a job aside, where it would be
// neither held back nor charged, and would refuse the name: so we bring them within bounds.
constexpr double largest_amount = 1e30;
constexpr std::size_t name_bytes = 300;
constexpr double deepest_backfill = limits::backfill_depth;

std::int64_t request(const Job& job, std::string_view resource, int bits) {
  return std::clamp<std::int64_t>(whole<std::int64_t>(job.amount(resource)), 0,
                                  (std::int64_t{1} << bits) - 1);
}

class Translator {
 public:
  Translator(const Cluster& cluster, const TranslationOptions& options, host::CycleTable& table)
      : cluster_(cluster), options_(options), table_(table) {}

  std::vector<const Job*> translate() {
    table_.now = cluster_.now;
    add_queues();
    const std::vector<std::int64_t> free_cpus = count_free_cpus();
    const std::int64_t most_rows = rows_per_array();
    for (const Job& job : cluster_.jobs) {
      if (foreign_queues_.contains(job.queue)) continue;
      if (!job.array) {
        add_plain_job(job);
      } else if (job.state != JobState::ended) {
        add_subjobs(job, free_cpus, most_rows);
      }
    }
    return std::move(jobs_);
  }

 private:
  void add_queues() {
    PoolOfQueue pool_of_queue = add_pools(cluster_, table_);
    for (const Record& record : cluster_.queues) {
      if (!is_ours(record)) {
        foreign_queues_.insert(record.name);
        continue;
      }
      const auto priority = parse_amount(record.get("Priority")).value_or(0);
      table_.add_queue(record.name, pool_of_queue[record.name], whole<std::int32_t>(priority));
      runorder_queue& queue = table_.queues.back();
      queue.backfill_depth = whole<std::int32_t>(std::min(
          parse_amount(record.get("backfill_depth")).value_or(RUNORDER_UNSET), deepest_backfill));
      const bool is_ordered =
          record.get("queue_type") == "Execution" && !is_reservation_queue(record.name);
      if (!is_ordered) unordered_queues_.insert(record.name);
      if (!is_ordered || !is_true(record.get("started"))) queue.flags = RUNORDER_QUEUE_STOPPED;
    }
  }

  // A finished job's queue may have been deleted.
  std::uint32_t queue_of(const Job& job) {
    if (const auto known = table_.find_queue(job.queue)) return *known;
    const std::uint32_t added = table_.add_queue(job.queue);
    table_.queues[added].flags = RUNORDER_QUEUE_STOPPED;
    return added;
  }

  std::uint32_t waiting_state(const Job& job) const {
    const bool may_start = job.state == JobState::queued && !unordered_queues_.contains(job.queue);
    return may_start ? RUNORDER_JOB_QUEUED : RUNORDER_JOB_HELD;
  }

  void add_plain_job(const Job& job) {
    if (job.state == JobState::running) {
      add_row(job, job.id, RUNORDER_JOB_RUNNING).start_time =
          job.start_time != 0 ? job.start_time : cluster_.now;
    } else if (job.state != JobState::ended) {
      add_row(job, job.id, waiting_state(job));
    } else if (job.start_time != 0) {
      runorder_job& row = add_row(job, job.id, RUNORDER_JOB_FINISHED);
      row.start_time = job.start_time;
      row.end_time = job.end_time;
    }
  }

  std::vector<std::int64_t> count_free_cpus() const {
    std::vector<std::int64_t> free_cpus;
    free_cpus.reserve(table_.pools.size());
    for (const runorder_pool& pool : table_.pools) free_cpus.push_back(pool.ncpus);
    for (const Job& job : cluster_.jobs) {
      if (job.state != JobState::running) continue;
      if (const auto queue = table_.find_queue(job.queue)) {
        free_cpus[table_.queues[*queue].pool] -= whole<std::int32_t>(job.amount("ncpus"));
      }
    }
    return free_cpus;
  }

  // The highest limit per array under which all of them together keep to max_subjob_rows.
  std::int64_t rows_per_array() const {
    std::vector<std::int64_t> sizes;
    for (const Job& job : cluster_.jobs) {
      if (job.array) sizes.push_back(job.array->queued);
    }
    std::ranges::sort(sizes);
    std::int64_t rows_left = max_subjob_rows;
    auto arrays_left = static_cast<std::int64_t>(sizes.size());
    for (const std::int64_t size : sizes) {
      if (size > rows_left / arrays_left) return std::max<std::int64_t>(rows_left / arrays_left, 1);
      rows_left -= size;
      --arrays_left;
    }
    return max_subjob_rows;
  }

  void add_subjobs(const Job& job, const std::vector<std::int64_t>& free_cpus, std::int64_t rows) {
    const std::uint32_t state = waiting_state(job);
    std::int64_t headroom = job.array->cap.owners_limit() - job.array->running;
    if (options_.subjob_rows == SubjobRows::enough_to_fill_the_pool) {
      const auto ncpus = whole<std::int64_t>(job.amount("ncpus"));
      const std::int64_t room = free_cpus[table_.queues[queue_of(job)].pool];
      if (ncpus > 0) rows = std::min(rows, std::max<std::int64_t>(room, 0) / ncpus + 1);
      rows = state == RUNORDER_JOB_QUEUED ? std::clamp<std::int64_t>(headroom, 1, rows) : 1;
    }
    for (const std::int64_t index :
         expand_indices(job.array->remaining, static_cast<std::size_t>(rows))) {
      add_row(job, subjob_id(job.id, std::to_string(index)),
              headroom-- > 0 ? state : std::uint32_t{RUNORDER_JOB_HELD});
    }
  }

  runorder_job& add_row(const Job& job, std::string_view id, std::uint32_t state) {
    constexpr std::int64_t microseconds = 1'000'000;
    jobs_.push_back(&job);
    runorder_job& row = table_.add_job(id, queue_of(job));
    row.state = state;
    row.submit_time = job.submit_microseconds / microseconds;
    row.submit_rank = static_cast<std::uint32_t>(job.submit_microseconds % microseconds);
    if (state == RUNORDER_JOB_QUEUED) row.eligible_time = job.eligible_time;
    row.priority = job.priority;
    row.user = table_.name(job.user);
    row.group = table_.name(job.group);
    row.account = table_.name(job.account.substr(0, name_bytes));
    if (job.project != "_pbs_project_default")
      row.share = table_.name(job.project.substr(0, name_bytes));
    if (!options_.trust_accounts && (row.account != 0 || row.share != 0)) {
      row.flags = RUNORDER_JOB_UNVOUCHED;
    }
    row.ncpus = static_cast<std::int32_t>(request(job, "ncpus", limits::count_bits));
    row.mem_kb = request(job, "mem", limits::mem_kb_bits);
    row.ngpus = static_cast<std::int32_t>(request(job, "ngpus", limits::count_bits));
    row.walltime_seconds = request(job, "walltime", limits::walltime_bits);
    row.cput_seconds = request(job, "cput", limits::cput_bits);
    for (const auto& [resource, value] : job.amounts) {
      if (std::ranges::count(row_resources, resource) > 0) continue;
      table_.set_resource(resource, std::clamp(value, -largest_amount, largest_amount));
    }
    return row;
  }

  const Cluster& cluster_;
  const TranslationOptions& options_;
  host::CycleTable& table_;
  std::set<std::string_view> foreign_queues_;
  std::set<std::string_view> unordered_queues_;  // routing and reservation queues
  std::vector<const Job*> jobs_;
};

}  // namespace

std::vector<const Job*> translate(const Cluster& cluster, const TranslationOptions& options,
                                  host::CycleTable& table) {
  return Translator(cluster, options, table).translate();
}

bool is_reservation_queue(std::string_view name) {
  return name.find_first_of("RSM") == 0 && parse_integer(name.substr(1)).has_value();
}

}  // namespace runorder::pbs
