#include "tests/pbs/stand_in/site.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "hooks/pbs/cluster/indices.h"
#include "hooks/pbs/server/values.h"

namespace runorder::stand_in {
namespace {

namespace fs = std::filesystem;
using pbs::Record;
using test_support::build_path;

std::int64_t number(const Record& record, std::string_view name, std::string_view resource = {},
                    std::int64_t unset = 0) {
  return pbs::parse_integer(record.get(name, resource)).value_or(unset);
}

bool is_waiting(const Record& job) {
  return job.get("job_state") == "Q" ||
         (job.get("job_state") == "B" && job.get("array_indices_remaining") != "-");
}

// The full replies, and from the others the subjobs that have run and the finished jobs.
Records captured_jobs() {
  Records jobs = read_capture(capture_path("jobs.json"));
  for (const Record& job : read_capture(capture_path("jobs-history-subjobs.json"))) {
    if (find(jobs, job.name) == nullptr && job.get("job_state") != "Q") jobs.push_back(job);
  }
  return jobs;
}

}  // namespace

std::string capture_path(std::string_view name) {
  return test_support::source_path("tests/pbs/captures/") + std::string(name);
}

void set(Record& record, std::string_view assignments) {
  for (const std::string_view assignment : pbs::split(assignments, ' ')) {
    const std::size_t equals = assignment.find('=');
    const std::vector<std::string_view> name = pbs::split(assignment.substr(0, equals), '.');
    set(record, pbs::Attribute{std::string(name[0]), std::string(name.size() > 1 ? name[1] : ""),
                               std::string(assignment.substr(equals + 1))});
  }
}

Site::Site() {
  for (const char* path : {"exec/lib", "exec/bin", "home/sched_priv", "home/sched_logs", "ours"}) {
    fs::create_directories(folder.path(path));
  }
  fs::create_symlink(build_path("tests/lib/libpbs_stand_in_libpbs.so"),
                     folder.path("exec/lib/libpbs.so.0"));
  fs::create_symlink(build_path("tests/bin/pbs_stand_in_qmgr"), folder.path("exec/bin/qmgr"));
  fs::permissions(
      folder.write("exec/sbin/pbsfs", "#!/bin/sh\ncat '" + capture_path("pbsfs.txt") + "'\n"),
      fs::perms::owner_all);
  const std::string conf = folder.write(
      "pbs.conf", fmt::format("PBS_EXEC={0}/exec\nPBS_HOME={0}/home\n", folder.path()));
  unsetenv("PBS_EXEC");
  unsetenv("PBS_HOME");
  setenv("PBS_CONF_FILE", conf.c_str(), 1);
  setenv("RUNORDER_STAND_IN", folder.path().c_str(), 1);

  static const State captured{{"server", read_capture(capture_path("server.json"))},
                              {"queue", read_capture(capture_path("queues.json"))},
                              {"vnode", read_capture(capture_path("vnodes.json"))},
                              {"job", captured_jobs()}};
  state = captured;
  add("sched", "default", "server_dyn_res_alarm=30");
  for (const char* name : {"runorder_rank", "runorder_go", "runorder_cap"})
    add("resource", name, "flag=r");
  settings = {.config = folder.write("runorder.conf", ""),
              .plugin = build_path("lib/librunorder.so"),
              .folder = folder.path("ours")};
}

Site::~Site() { unsetenv("RUNORDER_STAND_IN"); }

void Site::reset(int ncpus) {
  for (const char* kind : {"job", "queue", "vnode"}) state[kind].clear();
  set(server(), "eligible_time_enable=False");
  add("queue", "workq", "queue_type=Execution started=True");
  add("vnode", "node", fmt::format("state=free resources_available.ncpus={}", ncpus));
}

Record& Site::add(const std::string& kind, const std::string& name, std::string_view assignments) {
  Record& record = state[kind].emplace_back(Record{.name = name});
  set(record, assignments);
  return record;
}

Record& Site::get(const std::string& kind, std::string_view name) {
  Record* record = find(state[kind], name);
  if (record == nullptr) throw std::runtime_error(fmt::format("there is no {} {}", kind, name));
  return *record;
}

void Site::submit(const std::string& id, const std::string& user, std::string_view assignments) {
  add("job", id,
      fmt::format("job_state=Q queue=workq euser={} egroup=staff qtime={} queue_rank={} "
                  "Resource_List.ncpus=1 {}",
                  user, now, now * 1'000'000 + ++submissions_, assignments));
}

void Site::submit(int count, const std::string& prefix, const std::string& user,
                  std::string_view assignments) {
  for (int i = 1; i <= count; ++i) submit(prefix + std::to_string(i), user, assignments);
}

void Site::submit_array(const std::string& id, const std::string& user, int size,
                        std::string_view assignments) {
  submit(id, user,
         fmt::format("array_indices_submitted=1-{0} array_indices_remaining=1-{0} {1}", size,
                     assignments));
}

void Site::count_subjobs(Record& array) {
  const auto running = std::ranges::count_if(state["job"], [&](const Record& job) {
    return job.get("array_id") == array.name && job.get("job_state") == "R";
  });
  set(array, fmt::format("array_state_count=Running:{}", running));
}

void Site::finish(const std::string& id) {
  Record& job = get("job", id);
  const std::string array(job.get("array_id"));
  set(job, fmt::format("job_state={0} obittime={1} history_timestamp={1}",
                       array.empty() ? "F" : "X", now));
  if (!array.empty()) count_subjobs(get("job", array));
}

std::string Site::start(const std::string& id) {
  Record& job = get("job", id);
  if (job.get("stime").empty()) set(job, fmt::format("stime={}", now));
  const std::string remaining(job.get("array_indices_remaining"));
  if (remaining.empty()) {
    set(job, "job_state=R");
    return id;
  }
  const std::int64_t index = pbs::expand_indices(remaining, 1).at(0);
  const std::int64_t last = index + pbs::count_indices(remaining) - 1;
  set(job, "job_state=B array_indices_remaining=" +
               (index < last ? fmt::format("{}-{}", index + 1, last) : "-"));
  Record subjob{pbs::subjob_id(id, std::to_string(index)), job.attributes};
  set(subjob, fmt::format("job_state=R stime={} array_id={} array_index={}", now, id, index));
  state["job"].push_back(subjob);
  count_subjobs(get("job", id));
  return subjob.name;
}

bool Site::order() {
  state["alter"].clear();
  log.clear();
  save_state(state);
  {
    pbs::Connection connection(pbs::read_pbs_conf());
    holds_in_force_ = pbs::run_cycle(connection, settings, now, [this](std::string_view message) {
      log.append(message).append("\n");
    });
  }
  state = load_state();
  return holds_in_force_;
}

Ids Site::schedule() {
  std::int64_t free = number(state["vnode"].at(0), "resources_available", "ncpus") - running({});
  Ids started;
  const auto can_start = [&](const Record& job) {
    const std::string_view counts = job.get("array_state_count");
    const auto subjobs = pbs::parse_integer(counts.substr(counts.find(':') + 1)).value_or(0);
    return is_waiting(job) && number(job, "Resource_List", "ncpus") <= free &&
           job.get("Resource_List", "absent").empty() &&
           (!holds_in_force_ || job.get("Resource_List", "runorder_go").empty()) &&
           subjobs < number(job, "max_run_subjobs", "", INT64_MAX);
  };
  for (const std::string& id : by_rank()) {
    while (can_start(get("job", id))) {
      free -= number(get("job", id), "Resource_List", "ncpus");
      started.push_back(start(id));
    }
  }
  return started;
}

Ids Site::cycle() {
  order();
  return schedule();
}

Ids Site::by_rank() {
  std::vector<std::tuple<std::int64_t, std::int64_t, std::string>> keys;
  for (const Record& job : state["job"]) {
    if (!is_waiting(job)) continue;
    keys.emplace_back(-number(job, "Resource_List", "runorder_rank"), number(job, "queue_rank"),
                      job.name);
  }
  std::ranges::sort(keys);
  Ids ids;
  for (const auto& key : keys) ids.push_back(std::get<2>(key));
  return ids;
}

Ids Site::held_back() {
  Ids ids;
  for (const Record& job : state["job"]) {
    if (holds_in_force_ && !job.get("Resource_List", "runorder_go").empty())
      ids.push_back(job.name);
  }
  return ids;
}

int Site::running(std::string_view user) {
  std::int64_t ncpus = 0;
  for (const Record& job : state["job"]) {
    if (job.get("job_state") == "R" && (user.empty() || job.get("euser") == user)) {
      ncpus += number(job, "Resource_List", "ncpus");
    }
  }
  return static_cast<int>(ncpus);
}

void Site::configure(std::string_view text) { folder.write("runorder.conf", text); }

test_support::Finished Site::run(const std::vector<std::string>& words, const std::string& input) {
  save_state(state);
  test_support::Finished finished = test_support::run_program(words, {.input = input});
  state = load_state();
  return finished;
}

test_support::Finished Site::runorder(std::vector<std::string> words, const std::string& input) {
  words.insert(words.begin(), build_path("bin/runorder"));
  return run(words, input);
}

}  // namespace runorder::stand_in
