#include "tests/slurm/speed/timed_cluster.h"

#include <slurm/slurm.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <utility>

namespace runorder::test_slurm {
namespace {

constexpr int account_count = 20;
constexpr int client_count = 4;

// Billing weights and licences make work for runorder, and none for multifactor.
Setup setup_for(const std::string& priority_type, Slurmdbd slurmdbd,
                const test_support::TempFolder& files) {
  const std::string billing = " TRESBillingWeights=CPU=2,Mem=0.25G";
  // Under multifactor the boundary would spare Slurm all backfill reservations, and their cost.
  const std::string boundary =
      priority_type == "priority/runorder" ? "bf_min_prio_reserve=2000000000," : "";
  return {.nodes = {"CPUs=64"},
          .partitions = {"Q1" + billing, "Q2" + billing, "Q3" + billing},
          .settings = {{"PriorityType", priority_type},
                       {"DebugFlags", "NO_CONF_HASH"},
                       {"SlurmctldDebug", "info"},
                       {"MaxJobCount", "1000000"},
                       {"Licenses", "tool:100"},
                       {"SchedulerParameters", boundary + "defer"},
                       {"PriorityWeightAge", "1000"},
                       {"PriorityWeightFairshare", "10000"},
                       {"PriorityWeightJobSize", "1000"}},
          .accounting = slurmdbd == Slurmdbd::with,
          .controller_environment = {"LD_PRELOAD=" RUNORDER_LOCK_TIMER,
                                     "LOCK_TIMER_LOG=" + files.path("log"),
                                     "LOCK_TIMER_WAKE=" + files.path("wake")}};
}

bool submit_job(int job) {
  std::string account = "p" + std::to_string(job * 7 % account_count);
  std::string partition = "Q" + std::to_string(job % 3 + 1);
  std::string script = "#!/bin/sh\n";
  std::string variable = "A=1";
  std::string folder = "/";
  std::string licence = "tool";
  char* environment = variable.data();
  job_desc_msg_t request;
  slurm_init_job_desc_msg(&request);
  request.account = account.data();
  request.partition = partition.data();
  request.script = script.data();
  request.environment = &environment;
  request.env_size = 1;
  request.work_dir = folder.data();
  request.user_id = getuid();
  request.group_id = getgid();
  request.min_cpus = request.num_tasks = 1 << job % 5;
  request.time_limit = 60 + job % 7 * 60;
  if (job % 11 == 0) request.licenses = licence.data();
  submit_response_msg_t* response = nullptr;
  const bool accepted = slurm_submit_batch_job(&request, &response) == SLURM_SUCCESS;
  if (!accepted) slurm_perror("submitting");
  slurm_free_submit_response_response_msg(response);
  return accepted;
}

}  // namespace

TimedCluster::TimedCluster(const std::string& priority_type, Slurmdbd slurmdbd)
    : slurm_(setup_for(priority_type, slurmdbd, files_)) {
  if (slurmdbd == Slurmdbd::with) {
    std::string accounts = "p0";
    for (int account = 1; account < account_count; ++account) {
      accounts += ",p" + std::to_string(account);
    }
    slurm_.run(split("sacctmgr -i add account " + accounts));
    slurm_.run(split("sacctmgr -i add user " + user_name() + " account=" + accounts));
  }
  slurm_.occupy("gate", "-c64 -t600 --export=SECONDS_TO_RUN=36000");
}

// In children, because Slurm's API reads its configuration once per process.
void TimedCluster::submit_through_api(int count) {
  std::array<pid_t, client_count> clients{};
  for (int client = 0; client < client_count; ++client) {
    clients[client] = fork();
    if (clients[client] != 0) continue;
    setenv("SLURM_CONF", slurm_.path("slurm.conf").c_str(), 1);
    slurm_init(nullptr);
    for (int job = client; job < count; job += client_count) {
      if (!submit_job(pending_ + job)) _exit(1);
    }
    _exit(0);
  }
  for (const pid_t client : clients) {
    int status = 0;
    if (waitpid(client, &status, 0) == client && status == 0) continue;
    throw std::runtime_error("a submission failed past " + std::to_string(pending_) + " jobs\n" +
                             slurm_.attempt({"tail", "slurmctld.out"}).out);
  }
  pending_ += count;
}

void TimedCluster::submit_with_sbatch(int count) {
  std::string scripts;
  for (int job = 0; job < count; ++job) scripts += "job.sh\n";
  slurm_.run(split("xargs -n1 -P" + std::to_string(client_count) + " sbatch -o/dev/null -t60"),
             scripts);
  pending_ += count;
}

void TimedCluster::cancel_oldest_job() {
  slurm_.run({"scancel", std::to_string(oldest_job_++)});
  --pending_;
}

void TimedCluster::use_rules(const std::string& rules) {
  slurm_.write_rules(rules);
  slurm_.reconfigure();
}

double TimedCluster::recalculate() {
  take_passes(multifactor_thread);
  files_.write("wake", "");
  std::vector<Pass> passes;
  wait_until("a recalculation", [&] {
    passes = take_passes(multifactor_thread);
    return !passes.empty();
  });
  return passes.back().locked_ms;
}

std::vector<Pass> TimedCluster::take_passes(const std::string& thread) {
  std::vector<Pass> passes;
  std::ifstream log(files_.path("log"));
  std::string name;
  for (Pass pass; log >> name >> pass.locked_ms >> pass.total_ms;) {
    if (name == thread) passes.push_back(pass);
  }
  const std::size_t taken = std::exchange(passes_taken_[thread], passes.size());
  return {passes.begin() + static_cast<std::ptrdiff_t>(taken), passes.end()};
}

}  // namespace runorder::test_slurm
