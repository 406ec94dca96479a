#include "tests/core/cluster.h"

#include <algorithm>
#include <stdexcept>

#include "plugin/config/load_config.h"

namespace runorder::test_support {
namespace {

Config config_from(const std::string& text) {
  const bool has_zone = text.find("timezone") != std::string::npos;
  return load_config_text((has_zone ? "" : "timezone = \"UTC\";") + text, "test.conf").config;
}

void append(std::string& words, const std::string& word) {
  words += (words.empty() ? "" : " ") + word;
}

}  // namespace

Cluster::Cluster(const std::string& config, std::int64_t ncpus,
                 const std::vector<std::string>& queue_names)
    : engine(config_from(config), names), pools{{.ncpus = ncpus}} {
  for (const std::string& name : queue_names) {
    add_queue(name);
  }
}

void Cluster::reload(const std::string& config) {
  engine = Engine(config_from(config), names, engine.state());
}

Queue& Cluster::add_queue(const std::string& name, int priority) {
  return queues.emplace_back(Queue{.name = names.intern(name), .priority = priority});
}

Job& Cluster::add(const std::string& id, const JobSpec& spec) {
  const auto queue = std::ranges::find(queues, names.intern(spec.queue), &Queue::name);
  if (queue == queues.end() && !spec.queue.empty()) {
    throw std::logic_error("no queue " + spec.queue);
  }
  ids_.push_back(id);
  return jobs.emplace_back(Job{
      .id = std::hash<std::string>()(id),
      .submit_time = monday_10am - hour + static_cast<Seconds>(jobs.size()),
      .walltime_seconds = spec.walltime,
      .ncpus = spec.ncpus,
      .priority = spec.priority,
      .queue = spec.queue.empty() ? 0 : static_cast<std::uint32_t>(queue - queues.begin()),
      .user = names.intern(spec.user),
      .group = names.intern(spec.group),
      .account = names.intern(spec.account),
  });
}

void Cluster::add_many(const std::string& prefix, int count, const JobSpec& spec) {
  for (int number = 1; number <= count; ++number) {
    add(prefix + std::to_string(number), spec);
  }
}

Job& Cluster::add_running(const std::string& id, const JobSpec& spec, Seconds since) {
  Job& added = add(id, spec);
  added.state = JobState::running;
  added.start_time = now - since;
  return added;
}

Job& Cluster::add_finished(const std::string& id, const JobSpec& spec, Time start, Time end) {
  Job& added = add(id, spec);
  added.state = JobState::finished;
  added.start_time = start;
  added.end_time = end;
  return added;
}

void Cluster::clear_jobs() {
  jobs.clear();
  ids_.clear();
}

CycleInput Cluster::input() {
  return {.now = now,
          .pools = Table<Pool>(pools),
          .queues = Table<Queue>(queues),
          .jobs = Table<Job>(jobs),
          .resource_names = resource_names,
          .resource_values = resource_values.data(),
          .job_name = [this](JobIndex index) { return ids_[index].c_str(); },
          .usage_seeds = seeds};
}

const CycleResult& Cluster::run(Mode mode) { return result = engine.run(input(), mode); }

std::string Cluster::starts_by_user() {
  std::map<std::string, int> counts;
  for (const JobIndex started : run().started) {
    ++counts[names.text(jobs[started].user)];
  }
  std::string text;
  for (const auto& [user, count] : counts) {
    append(text, user + "=" + std::to_string(count));
  }
  return text;
}

std::string Cluster::ids_of(std::span<const JobIndex> rows) const {
  std::string text;
  for (const JobIndex index : rows) {
    append(text, ids_[index]);
  }
  return text;
}

JobIndex Cluster::row(const std::string& id) const {
  const auto found = std::ranges::find(ids_, id);
  if (found == ids_.end()) {
    throw std::logic_error("no job " + id);
  }
  return static_cast<JobIndex>(found - ids_.begin());
}

std::string Cluster::reason(const std::string& id) const {
  return reason_code(static_cast<std::uint32_t>(result.reasons[row(id)]));
}

std::string Cluster::top_jobs() const {
  std::string text;
  for (const TopJob& top : result.top_jobs) {
    append(text, ids_[top.job] + "+" + std::to_string(top.start_time - now));
  }
  return text;
}

std::string Cluster::held_back() const {
  std::string text;
  for (std::size_t index = 0; index < result.hold_back.size(); ++index) {
    if (result.hold_back[index] != 0) {
      append(text, ids_[index]);
    }
  }
  return text;
}

ShareReport Cluster::share(const std::string& name, PolicyIndex policy) const {
  const std::vector<ShareReport> rows = engine.shares(policy, now);
  const auto found = std::ranges::find(rows, name, &ShareReport::name);
  if (found == rows.end()) {
    throw std::logic_error("no share " + name);
  }
  return *found;
}

}  // namespace runorder::test_support
