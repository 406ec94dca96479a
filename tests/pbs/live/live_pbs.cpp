#include "tests/pbs/live/live_pbs.h"

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "hooks/pbs/cycle/files.h"
#include "hooks/pbs/server/connection.h"
#include "tests/support/files.h"

namespace runorder::live_pbs {
namespace {

namespace fs = std::filesystem;

pbs::PbsConf private_conf() {
  if (std::getenv("RUNORDER_TEST_PRIVATE_PBS") == nullptr) {
    throw std::runtime_error("this changes the PBS server; run it through with-private-pbs.sh");
  }
  return pbs::read_pbs_conf();
}

std::string checked(const test_support::Finished& finished, const Words& words) {
  if (finished.status != 0) {
    throw std::runtime_error(words.front() + " " + words.back() + " failed: " + finished.err);
  }
  return finished.out;
}

// All days' logs as one text, from that offset on.
std::string scheduler_log(std::uintmax_t offset) {
  const fs::directory_iterator listing(home() + "/sched_logs");
  std::string text;
  for (const fs::path& path : std::set<fs::path>(begin(listing), end(listing))) {
    const std::uintmax_t skipped = std::min(offset, fs::file_size(path));
    offset -= skipped;
    std::ifstream file(path);
    file.seekg(static_cast<std::streamoff>(skipped));
    for (std::string line; std::getline(file, line);) text += line + (file.eof() ? "" : "\n");
  }
  return text;
}

std::uintmax_t scheduler_log_size() {
  std::uintmax_t size = 0;
  for (const auto& entry : fs::directory_iterator(home() + "/sched_logs"))
    size += entry.file_size();
  return size;
}

void run_runorder(Words words) {
  words.insert(words.begin(), test_support::build_path("bin/runorder"));
  run(words);
}

}  // namespace

std::string home() { return private_conf().home; }

std::string run(const Words& words) {
  private_conf();
  return checked(test_support::run_program(words), words);
}

test_support::Finished run_as(const std::string& user, const Words& words) {
  private_conf();
  Words line{"setpriv", "--reuid", user, "--regid", "research", "--clear-groups"};
  line.insert(line.end(), words.begin(), words.end());
  return test_support::run_program(line, {.folder = "/var/spool/home"});
}

void qmgr(const std::string& directive) { run({"qmgr", "-c", directive}); }

std::string submit(const std::string& user, const Words& options, int seconds) {
  Words words{"qsub", "-f", "-m", "n", "-o", "/dev/null", "-e", "/dev/null"};
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), {"--", "/bin/sleep", std::to_string(seconds)});
  const std::string id = checked(run_as(user, words), words);
  return id.substr(0, id.find('\n'));
}

std::vector<pbs::Record> jobs() {
  std::vector<pbs::Record> records;
  pbs::Connection(private_conf()).live_jobs({}, [&](const pbs::Record& job) {
    records.push_back(job);
  });
  return records;
}

void delete_jobs(const Words& ids) {
  if (ids.empty()) return;
  private_conf();
  Words words{"qdel"};
  words.insert(words.end(), ids.begin(), ids.end());
  test_support::run_program(words);  // some may have ended
}

std::string config_path() { return home() + "/runorder.conf"; }

void install(const std::string& config) {
  pbs::replace_file(config_path(), config, fs::perms{0644});
  run_runorder({"pbs", "install", "--yes", "--config", config_path()});
}

void install_carrying_over() { run_runorder({"pbs", "install", "--yes"}); }

void uninstall() { run_runorder({"pbs", "uninstall", "--yes"}); }

int pid_of(const std::string& lock_file) {
  return std::stoi(test_support::read_file(home() + "/" + lock_file));
}

void configure_pbs(const std::string& lines) {
  const std::string stock = test_support::read_file(private_conf().exec + "/etc/pbs_sched_config");
  pbs::replace_file(home() + "/sched_priv/sched_config", stock + lines, fs::perms{0644});
  kill(pid_of("sched_priv/sched.lock"), SIGHUP);
}

void wait_until(const std::string& what, const std::function<bool()>& condition,
                std::chrono::seconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("gave up waiting for " + what);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

void stop_scheduling() {
  qmgr("set server scheduling=False");
  wait_until(
      "an idle scheduler",
      [] { return pbs::Connection(private_conf()).schedulers().at(0).get("state") == "idle"; },
      std::chrono::seconds(900));
}

std::string run_cycle() {
  const std::uintmax_t offset = scheduler_log_size();
  qmgr("set server scheduling=True");
  wait_until("a cycle", [&] {
    return scheduler_log(offset).find("Starting Scheduling Cycle") != std::string::npos;
  });
  stop_scheduling();
  std::size_t end = 0;
  wait_until(
      "its end",
      [&] {
        end = scheduler_log(offset).find("Leaving Scheduling Cycle");
        return end != std::string::npos;
      },
      std::chrono::seconds(900));
  return scheduler_log(offset).substr(0, end);
}

}  // namespace runorder::live_pbs
