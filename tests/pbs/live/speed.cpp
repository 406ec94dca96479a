// Times whole cycles of a real scheduler, stock and with runorder, on the same server and jobs:
//
//   tests/pbs/live/with-private-pbs.sh --mock-jobs build/tests/bin/pbs_speed [SMALL LARGE]
#include <dlfcn.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <utility>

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
  const passwd* account = getpwnam(fmt::format("user{}", user).c_str());
  if (account == nullptr || setgid(account->pw_gid) != 0 || setuid(account->pw_uid) != 0)
    return false;
  void* library = dlopen((pbs::read_pbs_conf().exec + "/lib/libpbs.so.0").c_str(), RTLD_NOW);
  if (library == nullptr) return false;
  auto* connect = reinterpret_cast<int (*)(const char*)>(dlsym(library, "pbs_connect"));
  auto* submit_job =
      reinterpret_cast<char* (*)(int, AttributeNode*, const char*, const char*, const char*)>(
          dlsym(library, "pbs_submit"));
  std::array<AttributeNode, 7> job{{
      {nullptr, "executable", nullptr, "<jsdl-hpcpa:Executable>/bin/true</jsdl-hpcpa:Executable>"},
      {nullptr, "Resource_List", "walltime", "10:00:00"},
      {nullptr, "Resource_List", "select", "1:ncpus=1"},
      {nullptr, "Variable_List", nullptr, "PBS_O_HOST=pbs.example"},
      {nullptr, "Output_Path", nullptr, "pbs.example:/dev/null"},
      {nullptr, "Error_Path", nullptr, "pbs.example:/dev/null"},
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

void submit_for_all_users(int count) {
  for (int user = 0; user < users; ++user) {
    const pid_t child = fork();
    if (child == 0) _exit(submit_through_libpbs(user, (count + user) / users) ? 0 : 1);
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
      throw std::runtime_error("cannot submit");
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

// Until the server has dealt with all that it was sent.
void let_the_server_settle() {
  double before = -1;
  wait_until(
      "a quiet server",
      [&] {
        sleep(1);
        const double spent = server_cpu_seconds();
        return spent - std::exchange(before, spent) < 0.02;
      },
      std::chrono::seconds(900));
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

void replace_running_jobs() {
  const std::string running = run({"qselect", "-s", "R"});
  Words words{"qdel", "-W", "force"};
  for (const std::string_view id : pbs::split(running, '\n')) words.emplace_back(id);
  run(words);
  submit_for_all_users(starts);
}

Timing median_cycle() {
  std::array<Timing, 1 + rounds> timings;
  for (Timing& timing : timings) {
    timing = time_a_cycle();
    replace_running_jobs();
  }
  // In the first, PBS writes a comment on every new job.
  std::ranges::sort(timings.begin() + 1, timings.end(), {}, &Timing::wall);
  return timings[1 + rounds / 2];
}

void compare(std::string_view title, const std::string& sched_config) {
  configure_pbs(sched_config);
  const Timing stock = median_cycle();
  install_carrying_over();
  const Timing ours = median_cycle();
  uninstall();
  const auto row = [](std::string_view what, double stock_seconds, double our_seconds) {
    return fmt::format("  {:<28} stock {:6.2f} s   runorder {:6.2f} s   ratio {:5.2f}\n", what,
                       stock_seconds, our_seconds, stock_seconds / our_seconds);
  };
  std::cout << title << '\n'
            << row("whole cycle, wall", stock.wall, ours.wall)
            << row("scheduler and adapter, CPU", stock.scheduler_cpu, ours.scheduler_cpu)
            << row("server and database, CPU", stock.server_cpu, ours.server_cpu) << std::flush;
}

void measure(int small, int large) {
  stop_scheduling();
  qmgr(fmt::format("set node pbs resources_available.ncpus={}", starts));
  for (int queue = 0; queue < queues; ++queue) {
    qmgr(fmt::format("create queue q{} queue_type=Execution,enabled=True,started=True", queue));
  }
  submit_for_all_users(small);
  compare(fmt::format("Round robin, {} queued jobs", small), "round_robin: true ALL\n");

  std::string tree;
  for (int user = 0; user < users; ++user)
    tree += fmt::format("user{} {} root 10\n", user, user + 2);
  pbs::replace_file(home() + "/sched_priv/resource_group", tree, std::filesystem::perms{0644});
  submit_for_all_users(large - small);
  compare(fmt::format("Fair share, {} queued jobs", large),
          "by_queue: false ALL\nfair_share: true ALL\n");
}

}  // namespace
}  // namespace runorder::live_pbs

int main(int argc, char** argv) {
  try {
    runorder::live_pbs::measure(argc > 2 ? std::stoi(argv[1]) : 10'000,
                                argc > 2 ? std::stoi(argv[2]) : 50'000);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
