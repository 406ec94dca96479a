// The program that pbs_sched runs before each cycle, through the wrapper that `runorder pbs
// install` writes. It prints the server's side of runorder_go: 1 if hold-backs are in force.
#include <runorder.h>
#include <unistd.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <csignal>
#include <ctime>
#include <iostream>

#include "hooks/pbs/cycle/cycle.h"
#include "hooks/pbs/server/values.h"

namespace runorder::pbs {
namespace {

namespace options = boost::program_options;

options::options_description describe_options(CycleSettings& settings) {
  options::options_description known(
      "Orders the jobs of an OpenPBS server once. `runorder pbs install` makes the scheduler run "
      "it.\nOptions");
  auto add = known.add_options();
  add("config", options::value(&settings.config), "the configuration");
  add("folder", options::value<std::string>(), "where to keep the usage ledger");
  add("plugin", options::value(&settings.plugin), "the librunorder.so to load");
  add("strict-in-prime", options::bool_switch(&settings.pbs_is_strict[RUNORDER_PRIME]),
      "sched_config has strict_ordering in prime time");
  add("strict-in-non-prime", options::bool_switch(&settings.pbs_is_strict[RUNORDER_NON_PRIME]),
      "the same for non-prime time");
  add("trust-accounts", options::bool_switch(&settings.trust_accounts),
      "the site checks each job's account and project");
  add("window", options::value(&settings.window), "jobs to rank beyond those that can start");
  add("seconds", options::value<int>(), "stop rewriting jobs after this long");
  add("restore-arrays", "only give arrays their owners' max_run_subjobs back");
  add("help", "show this");
  return known;
}

// A hung run must not keep the scheduler's sockets open.
void close_inherited_files() {
  std::vector<int> descriptors;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    descriptors.push_back(
        static_cast<int>(parse_integer(entry.path().filename().native()).value_or(0)));
  }
  for (const int descriptor : descriptors) {
    if (descriptor > STDERR_FILENO) close(descriptor);
  }
}

int run(int argc, char** argv) {
  CycleSettings settings;
  const options::options_description known = describe_options(settings);
  options::variables_map given;
  options::store(options::parse_command_line(argc, argv, known), given);
  options::notify(given);
  const bool restores_arrays = given.count("restore-arrays") != 0;
  if (given.count("help") != 0) {
    std::cout << known;
    return 0;
  }
  if (!restores_arrays && (settings.config.empty() || given.count("folder") == 0)) {
    throw options::error("--config and --folder are required");
  }
  if (given.count("seconds") != 0) {
    settings.deadline =
        std::chrono::steady_clock::now() + std::chrono::seconds(given["seconds"].as<int>());
  }

  close_inherited_files();
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  Connection connection(read_pbs_conf());
  if (restores_arrays) {
    restore_array_limits(connection, log_to_stderr);
    return 0;
  }
  settings.folder = given["folder"].as<std::string>();
  std::cout << (run_cycle(connection, settings, std::time(nullptr), log_to_stderr) ? "1\n" : "0\n");
  return 0;
}

}  // namespace
}  // namespace runorder::pbs

int main(int argc, char** argv) {
  try {
    return runorder::pbs::run(argc, argv);
  } catch (const boost::program_options::error& error) {
    runorder::pbs::log_to_stderr(error.what());
    return 2;
  } catch (const std::exception& error) {
    runorder::pbs::log_to_stderr(error.what());
    return 1;
  }
}
