#include "hooks/pbs/cluster/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "hooks/pbs/cluster/indices.h"
#include "hooks/pbs/server/connection.h"
#include "hooks/pbs/server/libpbs.h"

namespace runorder::pbs {
namespace {

// The server stamps a job with the time at which it began its round of requests.
constexpr std::int64_t overlap_seconds = 30;
constexpr std::size_t bytes_per_request = 16'384;

class HistoryReader {
 public:
  HistoryReader(Connection& connection, const HistoryMark& mark, const Cluster& cluster)
      : connection_(connection), mark_(mark), cluster_(cluster), next_mark_{.time = cluster.now} {}

  void read() {
    std::map<std::string, std::string> running_indices;
    for (const Job& job : cluster_.jobs) {
      if (job.state != JobState::running && job.state != JobState::suspended) continue;
      running_.insert(job.id);
      if (const std::string_view index = index_of(job.id); !index.empty()) {
        running_indices[array_id_of(job.id)].append(",").append(index);
      }
    }
    for (const Job& job : cluster_.jobs) {
      if (job.array) note_array(job, job.array->remaining + running_indices[job.id]);
    }
    connection_.jobs_ended_since(mark_.time - overlap_seconds, attributes_,
                                 [this](const Record& record) { take(record); });
    for (const std::string& ids : subjob_requests_) read_subjobs(ids);
  }

  std::vector<Job>& ended() { return ended_; }
  HistoryMark& next_mark() { return next_mark_; }

 private:
  void take(const Record& record) {
    Job job = read_job(record, cluster_.now);
    // One that has ended since we saw it running is left to the next cycle.
    if (job.state != JobState::ended || running_.contains(job.id)) return;
    if (job.array) {
      note_array(job, "-");
    } else {
      ended_.push_back(std::move(job));
    }
  }

  // A cycle charges up to its `now`, so the next must see again what ran in that second or later.
  void take_subjob(const Record& record) {
    const std::size_t taken = ended_.size();
    take(record);
    if (ended_.size() == taken || ended_.back().end_time < cluster_.now) return;
    next_mark_.open_indices[array_id_of(record.name)].append(",").append(index_of(record.name));
  }

  // The history query passes over subjobs, so ask by name for those that are no longer open.
  void note_array(const Job& job, const std::string& open) {
    if (job.start_time == 0 || !next_mark_.open_indices.emplace(job.id, open).second) return;
    const auto known = mark_.open_indices.find(job.id);
    const std::string& before =
        known != mark_.open_indices.end() ? known->second : job.array->submitted;
    if (before == open) return;
    const std::vector<std::int64_t> indices = subtract_indices(before, open);
    for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
      while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
      request(subjob_id(job.id, first == last
                                    ? std::to_string(indices[first])
                                    : fmt::format("{}-{}", indices[first], indices[last])));
    }
  }

  void request(const std::string& id) {
    if (subjob_requests_.empty() || subjob_requests_.back().size() > bytes_per_request) {
      subjob_requests_.push_back(id);
    } else {
      subjob_requests_.back().append(",").append(id);
    }
  }

  void read_subjobs(const std::string& ids) {
    try {
      connection_.jobs_named(ids, attributes_, [this](const Record& record) {
        if (!echoes_its_array(record)) take_subjob(record);
      });
    } catch (const ServerError& error) {
      if (error.code() != libpbs::unknown_job) throw;
    }
  }

  Connection& connection_;
  const HistoryMark& mark_;
  const Cluster& cluster_;
  std::vector<const char*> attributes_ = all_job_attributes();
  HistoryMark next_mark_;
  std::unordered_set<std::string_view> running_;
  std::vector<std::string> subjob_requests_;
  std::vector<Job> ended_;
};

}  // namespace

HistoryMark add_ended_jobs(Connection& connection, const HistoryMark& mark, Cluster& cluster) {
  HistoryReader reader(connection, mark, cluster);
  reader.read();
  std::ranges::move(reader.ended(), std::back_inserter(cluster.jobs));
  return std::move(reader.next_mark());
}

}  // namespace runorder::pbs
