// Times whole cycles of a real scheduler, stock and with runorder, on the same server and jobs:
//
//   tests/pbs/live/with-private-pbs.sh --mock-jobs build/tests/bin/pbs_speed POLICY JOBS
//
// POLICY is fair_share or round_robin.
#include <dlfcn.h>
#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "hooks/pbs/cycle/files.h"
#include "hooks/pbs/server/connection.h"
#include "hooks/pbs/server/libpbs.h"
#include "hooks/pbs/server/values.h"
#include "tests/pbs/live/live_pbs.h"

namespace runorder::live_pbs {
namespace {

using pbs::libpbs::AttributeNode;

constexpr int users = 200;
constexpr int queues = 8;
constexpr int starts = 500;
constexpr int rounds = 3;

// qsub would take several times as long.
bool submit_through_libpbs(int user, int count) {
  home();  // throws outside a private instance
  const passwd* account = getpwnam(fmt::format("user{}", user).c_str());
  if (account == nullptr || setgid(account->pw_gid) != 0 || setuid(account->pw_uid) != 0)
    return false;
  void* library = dlopen((pbs::read_pbs_conf().exec + "/lib/libpbs.so.0").c_str(), RTLD_NOW);
  if (library == nullptr) return false;
  auto* connect = reinterpret_cast<int (*)(const char*)>(dlsym(library, "pbs_connect"));
  auto* submit_job =
      reinterpret_cast<char* (*)(int, AttributeNode*, const char*, const char*, const char*)>(
          dlsym(library, "pbs_submit"));
  // libpbs frees and replaces the paths.
  std::array<AttributeNode, 7> job{{
      {nullptr, "executable", nullptr, "<jsdl-hpcpa:Executable>/bin/true</jsdl-hpcpa:Executable>"},
      {nullptr, "Resource_List", "walltime", "10:00:00"},
      {nullptr, "Resource_List", "select", "1:ncpus=1"},
      {nullptr, "Variable_List", nullptr, "PBS_O_HOST=pbs.example"},
      {nullptr, "Output_Path", nullptr, strdup("pbs.example:/dev/null")},
      {nullptr, "Error_Path", nullptr, strdup("pbs.example:/dev/null")},
      {nullptr, "Mail_Points", nullptr, "n"},
  }};
  for (std::size_t i = 1; i < job.size(); ++i) job.at(i - 1).next = &job.at(i);
  const int connection = connect(nullptr);
  for (int i = 0; i < count; ++i) {
    const std::string queue = fmt::format("q{}", (user + i) % queues);
    if (submit_job(connection, job.data(), nullptr, queue.c_str(), nullptr) == nullptr)
      return false;
  }
  return true;
}

// libpbs remembers who first called it, so each user needs a new process.
void submit_for_all_users(int count) {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  for (int user = 0; user < users; ++user) {
    run({self, "--submit", std::to_string(user), std::to_string((count + user) / users)});
  }
}

// Of the processes of that name, and of their children that have ended.
double cpu_seconds(std::string_view name) {
  double ticks = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line);
    const std::vector<std::string_view> fields = pbs::split(line, ' ');
    if (!pbs::parse_integer(entry.path().filename().native()) || fields.size() < 17 ||
        fields[1] != fmt::format("({})", name))
      continue;
    for (std::size_t field = 13; field < 17; ++field)
      ticks += pbs::parse_amount(fields[field]).value_or(0);
  }
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

double server_cpu_seconds() { return cpu_seconds("pbs_server.bin") + cpu_seconds("postgres"); }

double time_of(std::string_view log_line) {
  return pbs::parse_amount(pbs::split(pbs::split(log_line, ';').at(0), ' ').at(1)).value();
}

// Until the server has dealt with what it was sent. The MoM's reports may keep it busy for good.
void let_the_server_settle() {
  constexpr int most_seconds = 10;
  constexpr double idle_cpu_seconds = 0.02;
  for (int waited = 0; waited < most_seconds; ++waited) {
    const double before = server_cpu_seconds();
    sleep(1);
    if (server_cpu_seconds() - before < idle_cpu_seconds) return;
  }
}

struct Timing {
  double wall = 0;
  double scheduler_cpu = 0;  // with our program's
  double server_cpu = 0;     // with its database's
};

Timing time_a_cycle() {
  let_the_server_settle();
  Timing timing{0, -cpu_seconds("pbs_sched"), -server_cpu_seconds()};
  const std::string log = run_cycle();
  timing.scheduler_cpu += cpu_seconds("pbs_sched");
  let_the_server_settle();
  timing.server_cpu += server_cpu_seconds();
  const std::vector<std::string_view> lines = pbs::split(log, '\n');
  int started = 0;
  for (const std::string_view line : lines) {
    if (line.ends_with("Starting Scheduling Cycle"))
      timing.wall = time_of(lines.back()) - time_of(line);
    if (line.ends_with(";Job run")) ++started;
    if (line.find(";runorder;") != std::string_view::npos) std::cerr << line << '\n';
  }
  if (started != starts) throw std::runtime_error(fmt::format("{} jobs started", started));
  std::cerr << fmt::format("cycle: {:.2f} s; CPU {:.2f} s and {:.2f} s\n", timing.wall,
                           timing.scheduler_cpu, timing.server_cpu);
  return timing;
}

// A mock MoM does not survive the deletion of its jobs, so the node grows instead. That leaves more
// jobs running in the later cycles, which are ours.
Timing median_cycle(int& ncpus) {
  std::array<Timing, 1 + rounds> timings;
  for (Timing& timing : timings) {
    qmgr(fmt::format("set node pbs resources_available.ncpus={}", ncpus += starts));
    timing = time_a_cycle();
    submit_for_all_users(starts);
  }
  // In the first, PBS writes a comment on every new job.
  std::ranges::sort(timings.begin() + 1, timings.end(), {}, &Timing::wall);
  return timings[1 + rounds / 2];
}

void compare() {
  int ncpus = 0;
  const Timing stock = median_cycle(ncpus);
  install_carrying_over();
  const Timing ours = median_cycle(ncpus);
  const auto row = [](std::string_view what, double stock_seconds, double our_seconds) {
    return fmt::format("{:<28} stock {:6.2f} s   runorder {:6.2f} s   ratio {:5.2f}\n", what,
                       stock_seconds, our_seconds, stock_seconds / our_seconds);
  };
  std::cout << row("whole cycle, wall", stock.wall, ours.wall)
            << row("scheduler and adapter, CPU", stock.scheduler_cpu, ours.scheduler_cpu)
            << row("server and database, CPU", stock.server_cpu, ours.server_cpu) << std::flush;
}

void prepare(const std::string& policy, int job_count) {
  stop_scheduling();
  // On a busy machine the adapter must not look fast by running out of time.
  qmgr("set sched server_dyn_res_alarm=600");
  for (int queue = 0; queue < queues; ++queue) {
    qmgr(fmt::format("create queue q{} queue_type=Execution,enabled=True,started=True", queue));
  }
  std::string tree;
  for (int user = 0; user < users; ++user)
    tree += fmt::format("user{} {} root 10\n", user, user + 2);
  if (policy == "fair_share") {
    pbs::replace_file(home() + "/sched_priv/resource_group", tree, std::filesystem::perms{0644});
  }
  configure_pbs(fmt::format("by_queue: false ALL\n{}: true ALL\n", policy));
  submit_for_all_users(job_count);
}

int run_command(const Words& words) {
  if (words.size() == 3 && words[0] == "--submit") {
    return submit_through_libpbs(std::stoi(words[1]), std::stoi(words[2])) ? 0 : 1;
  }
  if (words.size() != 2 || (words[0] != "fair_share" && words[0] != "round_robin")) {
    throw std::runtime_error("usage: pbs_speed fair_share|round_robin JOBS");
  }
  prepare(words[0], std::stoi(words[1]));
  compare();
  return 0;
}

}  // namespace
}  // namespace runorder::live_pbs

int main(int argc, char** argv) {
  try {
    return runorder::live_pbs::run_command({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
