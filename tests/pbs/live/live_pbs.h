#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "hooks/pbs/server/record.h"
#include "tests/support/process.h"

// Drives the private instance of with-private-pbs.sh. All of these throw on failure, and outside
// it.
namespace runorder::live_pbs {

using Words = std::vector<std::string>;

// PBS_HOME.
std::string home();

// Its stdout.
std::string run(const Words& words);
test_support::Finished run_as(const std::string& user, const Words& words);
void qmgr(const std::string& directive);

// Returns the job's id. It sleeps for that long.
std::string submit(const std::string& user, const Words& options, int seconds = 1000);
// Jobs, arrays and running subjobs.
std::vector<pbs::Record> jobs();
void delete_jobs(const Words& ids);

// Installs with that configuration, or with none to carry the site's rules over.
void install(const std::string& config);
void install_carrying_over();
void uninstall();
std::string config_path();

// Puts lines at the end of PBS's stock sched_config.
void configure_pbs(const std::string& lines);
int pid_of(const std::string& lock_file);

void wait_until(const std::string& what, const std::function<bool()>& condition,
                std::chrono::seconds limit = std::chrono::seconds(120));

// Scheduling is off between these. Each runs a cycle and returns what the scheduler logged in it.
std::string run_cycle();
void stop_scheduling();

}  // namespace runorder::live_pbs
