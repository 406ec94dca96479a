#include "hooks/harness/pbs/saved_cluster.h"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <map>
#include <set>
#include <stdexcept>

#include "hooks/harness/frame/command.h"
#include "hooks/harness/frame/input.h"
#include "hooks/harness/pbs/saved_records.h"
#include "hooks/pbs/cluster/indices.h"
#include "hooks/pbs/server/values.h"

namespace runorder::harness {
namespace {

constexpr std::array<std::string_view, 4> time_attributes{"qtime", "etime", "stime", "obittime"};

// qstat prints local time and names no zone.
std::optional<std::int64_t> parse_time(const std::string& text, const cctz::time_zone& zone) {
  if (const auto epoch = pbs::parse_integer(text)) return epoch;
  cctz::time_point<cctz::seconds> time;
  if (!cctz::parse("%a %b %d %H:%M:%S %Y", text, zone, &time)) return std::nullopt;
  return time.time_since_epoch().count();
}

// How far a job's qtime, read in that zone, is from its queue_rank, which is in epoch microseconds.
std::optional<std::int64_t> zone_error(const pbs::Record& job, const cctz::time_zone& zone) {
  constexpr double quarter_hour = 900;
  constexpr double day = 86'400;
  const auto rank = pbs::parse_integer(job.get("queue_rank"));
  const auto qtime = parse_time(std::string(job.get("qtime")), zone);
  if (!rank || !qtime || !pbs::index_of(job.name).empty()) return std::nullopt;
  const double error = static_cast<double>(*qtime) - static_cast<double>(*rank) / 1e6;
  const double rounded = std::round(error / quarter_hour) * quarter_hour;
  if (std::abs(error) > day || std::abs(error - rounded) > 2) return std::nullopt;
  return static_cast<std::int64_t>(rounded);
}

class JobReader {
 public:
  JobReader(const SavedFiles& files, std::vector<std::string>& notes)
      : files_(files), notes_(notes), zone_(cctz::local_time_zone()) {
    if (!files.timezone.empty() && !cctz::load_time_zone(files.timezone, &zone_)) {
      throw UsageError(fmt::format("unknown time zone \"{}\"; use a name such as Europe/Berlin",
                                   files.timezone));
    }
  }

  // No time can be read until all the jobs have shown the zone.
  void read(pbs::Cluster& cluster) {
    std::vector<pbs::Record> records;
    const auto timestamp = read_saved_records(
        files_.jobs, saved_jobs, [&](const pbs::Record& record) { keep(record, records); });
    cluster.now = timestamp.value_or(std::time(nullptr));
    const std::int64_t error = files_.timezone.empty() ? usual_zone_error() : 0;
    for (pbs::Record& record : records) {
      convert_times(record, error);
      cluster.jobs.push_back(pbs::read_job(record, cluster.now));
      record = {};
    }
  }

 private:
  void keep(const pbs::Record& record, std::vector<pbs::Record>& records) {
    if (record.get("queue").empty() || record.get("job_state").empty()) {
      throw std::runtime_error(fmt::format("{}: job {} has no queue or job_state; save `{}`",
                                           input_name(files_.jobs), record.name,
                                           saved_jobs.command));
    }
    // A subjob that waits is one of its array's remaining indices.
    const bool is_subjob = !pbs::index_of(record.name).empty();
    const std::string_view state = record.get("job_state");
    if (is_subjob && (state == "Q" || state == "H" || state == "W")) return;
    if (pbs::echoes_its_array(record) && (state == "X" || state == "F")) return;
    if (const auto error = zone_error(record, zone_)) ++zone_errors_[*error];
    pbs::Record& kept = records.emplace_back(pbs::Record{.name = record.name});
    for (const pbs::Attribute& attribute : record.attributes) {
      if (std::ranges::count(used_attributes_, attribute.name) > 0)
        kept.attributes.push_back(attribute);
    }
  }

  std::int64_t usual_zone_error() {
    if (zone_errors_.empty()) return 0;
    const std::int64_t error = std::ranges::max_element(zone_errors_, {}, [](const auto& entry) {
                                 return entry.second;
                               })->first;
    if (error != 0) {
      notes_.push_back(
          fmt::format("qstat's time zone is {:+} minutes from this machine's, and the "
                      "times are corrected; --timezone also allows for summer time",
                      error / 60));
    }
    return error;
  }

  void convert_times(pbs::Record& record, std::int64_t error) const {
    for (auto& [name, resource, value] : record.attributes) {
      if (std::ranges::count(time_attributes, name) == 0 || value.empty() ||
          pbs::parse_integer(value)) {
        continue;
      }
      const std::optional<std::int64_t> time = parse_time(value, zone_);
      if (!time) {
        throw std::runtime_error(
            fmt::format("{}: job {}: {} \"{}\" is not a time such as \"Mon Jan  4 10:46:04 2027\"",
                        input_name(files_.jobs), record.name, name, value));
      }
      value = std::to_string(*time - error);
    }
  }

  const SavedFiles& files_;
  std::vector<std::string>& notes_;
  cctz::time_zone zone_;
  std::vector<const char*> used_attributes_ = pbs::all_job_attributes();
  std::map<std::int64_t, std::size_t> zone_errors_;  // and how many jobs show each
};

// Without -t, qstat only counts an array's running subjobs. Subjobs start in the order of their
// indices, so they are taken to be the last ones that have left the queue.
void add_unlisted_subjobs(pbs::Cluster& cluster, std::vector<std::string>& notes) {
  std::set<std::string> listed_arrays;
  for (const pbs::Job& job : cluster.jobs) {
    if (!pbs::index_of(job.id).empty()) listed_arrays.insert(pbs::array_id_of(job.id));
  }
  std::vector<pbs::Job> added;
  for (const pbs::Job& job : cluster.jobs) {
    if (!job.array || listed_arrays.contains(job.id)) continue;
    const auto running = static_cast<std::size_t>(job.array->running + job.array->exiting);
    if (running == 0) continue;
    const auto begun = pbs::subtract_indices(job.array->submitted, job.array->remaining);
    for (std::size_t i = begun.size() - std::min(running, begun.size()); i < begun.size(); ++i) {
      pbs::Job& subjob = added.emplace_back(job);
      subjob.id = pbs::subjob_id(job.id, std::to_string(begun[i]));
      subjob.state = pbs::JobState::running;
      subjob.array.reset();
    }
  }
  if (added.empty()) return;
  notes.push_back(
      fmt::format("the indices and start times of running subjobs ({}) are estimated; "
                  "`{}` lists them",
                  added.size(), saved_jobs.command));
  cluster.jobs.insert(cluster.jobs.end(), added.begin(), added.end());
}

void note_gaps(const pbs::Cluster& cluster, std::vector<std::string>& notes) {
  const auto merged = std::ranges::count_if(
      cluster.vnodes, [](const pbs::Record& node) { return node.get("state") == "<various>"; });
  if (merged > 0) {
    notes.push_back(
        fmt::format("hosts whose vnodes differ in state ({}) count in full; `{}` shows "
                    "which vnodes are usable",
                    merged, saved_nodes.command));
  }
  std::set<std::string_view> known;
  for (const pbs::Record& queue : cluster.queues) known.insert(queue.name);
  for (const pbs::Job& job : cluster.jobs) {
    if (job.state == pbs::JobState::ended || !known.insert(job.queue).second) continue;
    notes.push_back(fmt::format("queue {} of job {} is not among the queues, and counts as stopped",
                                job.queue, job.id));
  }
}

}  // namespace

pbs::Cluster read_saved_cluster(const SavedFiles& files, std::vector<std::string>& notes) {
  pbs::Cluster cluster;
  JobReader(files, notes).read(cluster);
  read_saved_records(files.queues, saved_queues,
                     [&](const pbs::Record& queue) { cluster.queues.push_back(queue); });
  read_saved_records(files.nodes, saved_nodes,
                     [&](const pbs::Record& vnode) { cluster.vnodes.push_back(vnode); });
  if (!files.server.empty()) {
    read_saved_records(files.server, saved_server,
                       [&](const pbs::Record& server) { cluster.server = server; });
  }
  add_unlisted_subjobs(cluster, notes);
  note_gaps(cluster, notes);
  return cluster;
}

}  // namespace runorder::harness
