#include "tests/slurm/cluster/cluster.h"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <sstream>
#include <thread>

namespace runorder::test_slurm {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

// Far more than anything takes: a wait that runs out is a failure, not a slow machine.
constexpr std::chrono::seconds patience{90};
constexpr std::size_t log_in_messages = 1000;

}  // namespace

Words split(std::string_view text, char separator) {
  Words words;
  std::istringstream stream{std::string(text)};
  for (std::string word; std::getline(stream, word, separator);) {
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

test_support::Finished Cluster::attempt(Words words, const std::string& input) const {
  if (words.at(0) == "runorder") words[0] = test_support::build_path("bin/runorder");
  // No SLURM_ or SBATCH_ setting of the caller gets in.
  words.insert(words.begin(), environment_.begin(), environment_.end());
  words.insert(words.begin(), {"env", "-i"});
  return test_support::run_program(words, {.input = input, .folder = home_.path()});
}

std::string Cluster::run(const Words& words, const std::string& input) const {
  test_support::Finished finished = attempt(words, input);
  if (finished.status != 0) throw std::runtime_error(words[0] + ": " + finished.err + finished.out);
  if (finished.out.ends_with('\n')) finished.out.pop_back();
  return finished.out;
}

void Cluster::submit(const std::string& name, const std::string& options) {
  ids_[name] =
      run(split("sbatch --parsable -o/dev/null -t60 -J" + name + " " + options + " job.sh"));
}

void Cluster::occupy(const std::string& name, const std::string& options) {
  submit(name, "-t10 " + options);
  if (take_starts(1) != Words{name}) throw std::runtime_error(name + " did not start alone");
}

void Cluster::cancel(const std::string& name) {
  run({"scancel", id(name)});
  wait_until(name + " to end", [&] { return run({"squeue", "-h", "-n", name}).empty(); });
}

std::string Cluster::field(const std::string& name, const std::string& field) const {
  return run({"squeue", "-h", "-tall", "-j", id(name), "-O", field + ":"});
}

void Cluster::wait_until(std::string_view what, const std::function<bool()>& is_done) {
  const steady_clock::time_point deadline = steady_clock::now() + patience;
  for (milliseconds pause{20}; !is_done(); pause = std::min(pause * 2, milliseconds{250})) {
    const bool has_died = controller_ && !controller_->is_running();
    if (has_died || steady_clock::now() > deadline) {
      throw std::runtime_error((has_died ? "slurmctld ended before " : "gave up waiting for ") +
                               std::string(what) + "\n" + diagnosis(!has_died));
    }
    std::this_thread::sleep_for(pause);
  }
}

// The end of each daemon's output, without the noise that waiting makes, and the queue.
std::string Cluster::diagnosis(bool asks_slurm) const {
  std::string text;
  for (const auto& file : std::filesystem::directory_iterator(home_.path())) {
    if (file.path().extension() != ".out") continue;
    std::string events;
    for (const std::string& line : split(test_support::read_file(file.path()), '\n')) {
      if (line.find("sched/backfill") == std::string::npos &&
          line.find("update_node") == std::string::npos &&
          line.find(" 0 changed") == std::string::npos) {
        events += line + '\n';
      }
    }
    events.erase(0, events.size() - std::min(events.size(), log_in_messages));
    text += "--- " + file.path().filename().string() + "\n" + events;
  }
  const char* format = "-OJobArrayID:8,Name,StateCompact:4,PriorityLong:12,Reason,system_comment:";
  return asks_slurm ? text + attempt({"squeue", format}).out : text;
}

std::string Cluster::log() const {
  const std::string file = path("slurmctld.log");
  return test_support::exists(file) ? test_support::read_file(file) : "";
}

std::size_t Cluster::count_in_log(std::string_view text) const {
  const std::string all = log();
  std::size_t count = 0;
  for (std::size_t at = 0; (at = all.find(text, at)) != std::string::npos; ++at) ++count;
  return count;
}

// Neither the plugin nor the backfill scheduler runs while nothing changes.
void Cluster::poke() const { run(split("scontrol update NodeName=n1 Weight=1")); }

void Cluster::settle() {
  const std::string pass = "runorder: pass: ";
  const std::size_t before = count_in_log(pass);
  wait_until("the priorities to settle", [&] {
    const std::string all = log();
    if (count_in_log(pass) >= before + 2 &&
        all.find(" 0 changed", all.rfind(pass)) != std::string::npos) {
      return true;
    }
    poke();
    return false;
  });
}

// Slurm logs a job as "JobId=7", a task as "JobId=7_2(9)" and a component as "JobId=7+1(8)".
std::vector<std::pair<std::string, std::string>> Cluster::allocations() const {
  std::vector<std::pair<std::string, std::string>> found;
  for (const std::string& line : split(log(), '\n')) {
    if (line.find("sched: Allocate JobId=") == std::string::npos &&
        line.find(": Started JobId=") == std::string::npos) {
      continue;
    }
    const std::string logged = split(line.substr(line.find("JobId=") + 6))[0];
    const std::string job = logged.substr(0, logged.find_first_of("_+"));
    const Words parts = split(logged.substr(0, logged.find(')')), '(');
    std::string name = job;
    for (const auto& [known, id] : ids_) {
      if (id == job) name = known;
    }
    const bool has_own_script = logged.find('+') == std::string::npos;
    found.emplace_back(name + parts[0].substr(job.size()), has_own_script ? parts.back() : job);
  }
  return found;
}

Words Cluster::take_starts(std::size_t expected) {
  std::vector<std::pair<std::string, std::string>> all;
  wait_until(std::to_string(expected) + " to start", [&] {
    all = allocations();
    return all.size() >= starts_taken_ + expected;
  });
  Words names;
  for (; starts_taken_ < all.size(); ++starts_taken_) {
    const std::string proof = path("ran/" + all[starts_taken_].second);
    names.push_back(all[starts_taken_].first);
    wait_until("the script of " + names.back(), [&] { return test_support::exists(proof); });
  }
  return names;
}

Words Cluster::starts(std::size_t expected) {
  Words names = take_starts(expected);
  if (!setup_.settings.contains("PriorityType")) settle();
  // The main scheduler runs each second, and backfill no more often.
  const std::string turn = "_attempt_backfill: beginning";
  const std::size_t before = count_in_log(turn);
  wait_until("the backfill scheduler", [&] {
    poke();
    return count_in_log(turn) >= before + 2;
  });
  for (std::string& name : take_starts(0)) names.push_back(std::move(name));
  return names;
}

void Cluster::write_rules(const std::string& rules) const { home_.write("runorder.conf", rules); }

void Cluster::set(const std::string& key, const std::string& value) {
  setup_.settings[key] = value;
  write_slurm_conf(".");
}

void Cluster::reconfigure() {
  const auto answers = [&] {
    return count_in_log("runorder: rules loaded") + count_in_log("the old rules stay");
  };
  const std::size_t before = answers();
  run({"scontrol", "reconfigure"});
  wait_until("the rules to be read", [&] { return answers() > before; });
}

void Cluster::stop_controller(int signal) {
  if (signal == SIGKILL) {
    // Slurm saves jobs some seconds late, and would lose the last changes.
    const auto asked = std::filesystem::file_time_type::clock::now();
    reconfigure();
    wait_until("Slurm to save its jobs", [&] {
      std::error_code none_yet;
      return std::filesystem::last_write_time(path("state/job_state"), none_yet) > asked;
    });
    controller_->signal(signal);
  } else {
    kill(std::stoi(test_support::read_file(path("slurmctld.pid"))), signal);
  }
  wait_until("slurmctld to end", [&] { return !controller_->is_running(); });
  controller_.reset();
}

void Cluster::take_over() {
  stop_controller(SIGKILL);
  run({"scontrol", "takeover"});
  wait_until("the backup", [&] { return count_in_log("Running as primary controller") == 2; });
}

}  // namespace runorder::test_slurm
