#include <algorithm>
#include <array>
#include <ctime>

#include "hooks/harness/frame/input.h"
#include "hooks/harness/pbs/commands.h"
#include "hooks/harness/pbs/saved_cluster.h"
#include "hooks/harness/snapshot/snapshot.h"
#include "hooks/harness/text/terminal.h"
#include "hooks/harness/usage/usage_file.h"
#include "hooks/pbs/cluster/history.h"
#include "hooks/pbs/cluster/run_limits.h"
#include "hooks/pbs/cluster/translation.h"
#include "hooks/pbs/server/connection.h"

namespace runorder::harness {
namespace {

constexpr std::int64_t longest_history_seconds = std::int64_t{366} * 86'400;

pbs::Cluster read_live(const Arguments& arguments) {
  const auto history = arguments.integer("history", 0, longest_history_seconds);
  pbs::Connection connection(pbs::read_pbs_conf());
  pbs::Cluster cluster = pbs::read_cluster(connection, std::time(nullptr));
  if (history) pbs::add_ended_jobs(connection, {.time = cluster.now - *history}, cluster);
  return cluster;
}

pbs::Cluster read_saved(const Arguments& arguments) {
  if (!arguments.has("jobs") || !arguments.has("queues") || !arguments.has("nodes")) {
    throw UsageError("saved output needs all of --jobs, --queues and --nodes");
  }
  if (arguments.has("history")) {
    throw UsageError("--history is for a live server; `qstat -x` saves finished jobs");
  }
  std::vector<std::string> notes;
  pbs::Cluster cluster =
      read_saved_cluster({arguments.text("jobs"), arguments.text("queues"), arguments.text("nodes"),
                          arguments.text("server"), arguments.text("timezone")},
                         notes);
  std::ranges::for_each(notes, print_warning);
  return cluster;
}

void add_usage(const std::string& path, Snapshot& snapshot) {
  auto& seeds = snapshot.usage_seeds.emplace();
  const UsageFile usage = read_pbsfs(read_input(path, usage_file_bytes), input_name(path));
  for (const UsageEntry& entry : usage.entries) seeds.push_back({entry.share, entry.history});
}

void run(const Arguments& arguments, std::ostream& out) {
  const bool is_saved =
      std::ranges::any_of(std::array{"jobs", "queues", "nodes", "server", "timezone"},
                          [&](const char* option) { return arguments.has(option); });
  pbs::Cluster cluster = is_saved ? read_saved(arguments) : read_live(arguments);
  std::ranges::stable_sort(cluster.jobs, {}, &pbs::Job::submit_microseconds);
  if (!cluster.jobs.empty() &&
      std::ranges::all_of(cluster.jobs, [](const pbs::Job& job) { return job.group.empty(); })) {
    print_warning(
        "the jobs have no groups, and other users' jobs may be missing: PBS shows "
        "everything only to its managers and operators");
  }
  Snapshot snapshot;
  const std::vector<const pbs::Job*> jobs =
      pbs::translate(cluster, {.trust_accounts = arguments.has("trust-accounts")}, snapshot);
  const pbs::RunLimits limits(cluster);
  for (std::size_t row = 0; row < jobs.size(); ++row) {
    snapshot.jobs[row].submit_rank = 0;  // whole seconds will do, since the list is in order
    std::uint32_t& state = snapshot.jobs[row].state;
    if (state == RUNORDER_JOB_QUEUED && !limits.allow(*jobs[row])) state = RUNORDER_JOB_BLOCKED;
  }
  if (snapshot.jobs.size() >= pbs::max_subjob_rows) {
    print_warning("the largest arrays may lack their last subjobs: at most 2,000,000 are listed");
  }
  if (arguments.has("usage")) add_usage(arguments.text("usage"), snapshot);
  write_snapshot(snapshot, out);
}

}  // namespace

Command snapshot_pbs_command() {
  return {
      .name = "snapshot pbs",
      .summary = "Print a snapshot of an OpenPBS server, live or from its commands' saved JSON",
      .example = "runorder snapshot pbs | runorder order --config runorder.conf -",
      .options = {{"jobs", "FILE", "The output of qstat -f -t -F json"},
                  {"queues", "FILE", "The output of qstat -Qf -F json"},
                  {"nodes", "FILE", "The output of pbsnodes -av -F json"},
                  {"server", "FILE", "The output of qstat -Bf -F json, for its run limits"},
                  {"timezone", "ZONE", "The time zone in which qstat ran"},
                  {"history", "SECONDS", "Live: add the jobs that ended in that time, as usage"},
                  {"usage", "FILE", "The output of pbsfs, as a share tree's usage"},
                  {"trust-accounts", "", "The site checks each job's account and project"},
                  {"json", "", "Print JSON, as it always does"}},
      .run = run,
  };
}

}  // namespace runorder::harness
