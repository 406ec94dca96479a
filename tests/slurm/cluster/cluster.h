#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tests/slurm/cluster/daemon.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace runorder::test_slurm {

struct Setup {
  std::string rules;                   // runorder.conf
  Words nodes{"CPUs=4"};               // n1, n2 and so on
  Words partitions{"Q1", "Q2", "Q3"};  // names, with any further settings; by default on all nodes
  // Lines of slurm.conf, in place of the usual ones with those keys.
  std::map<std::string, std::string> settings;
  bool accounting = false;  // slurmdbd on MariaDB, with the caller in accounts a and b
  bool backup = false;      // a second controller
  Words controller_environment;
};

// Why no private Slurm can run here; empty if one can.
std::string missing_for_slurm();
std::string missing_for_accounting();

// A private Slurm, with priority_runorder.so. It must live inside run_in_sandbox(). Members throw
// if a command fails or a wait runs out. The environment can name another Slurm:
// RUNORDER_TEST_SLURM_PREFIX where it is installed, RUNORDER_TEST_PLUGIN_DIR the plugin built for
// it.
class Cluster {
 public:
  explicit Cluster(Setup setup);

  // Runs a program in the cluster's folder and environment; "runorder" is the built command.
  test_support::Finished attempt(Words words, const std::string& input = {}) const;
  // The same, giving its output without the last line end.
  std::string run(const Words& words, const std::string& input = {}) const;

  // The job sleeps until it is cancelled. `options` are sbatch's, split at spaces.
  void submit(const std::string& name, const std::string& options = {});
  // The same, and waits for the start. Its time limit is too short to backfill a usual job into.
  void occupy(const std::string& name, const std::string& options);
  void cancel(const std::string& name);
  const std::string& id(const std::string& name) const { return ids_.at(name); }
  // A field of squeue's --Format.
  std::string field(const std::string& name, const std::string& field) const;

  void wait_until(std::string_view what, const std::function<bool()>& is_done);
  // Until a pass has seen all that was done so far, and found nothing more to change.
  void settle();
  // The names of the jobs, "name_3" for a task, that have started since the last call, in order.
  // It waits for that many and for their scripts, then for both schedulers to have had their turn.
  Words starts(std::size_t expected);

  std::string path(std::string_view name) const { return home_.path(name); }
  std::string log() const;
  void write_rules(const std::string& rules) const;
  void set(const std::string& key, const std::string& value);
  void reconfigure();
  void stop_controller(int signal);
  void start_controller();
  // Kills the primary controller, and has the backup take over.
  void take_over();
  const Words& environment() const { return environment_; }

 private:
  void write_slurm_conf(const std::string& folder) const;
  void start_munge();
  void start_accounting();
  void start_backup();
  void poke() const;
  std::string diagnosis(bool asks_slurm) const;
  std::size_t count_in_log(std::string_view text) const;
  std::vector<std::pair<std::string, std::string>> allocations() const;  // name, job id
  Words take_starts(std::size_t expected);

  Setup setup_;
  test_support::TempFolder home_;
  Words environment_;
  int controller_port_ = free_port();
  int accounting_port_ = free_port();
  std::vector<int> node_ports_;
  std::list<Daemon> daemons_;
  std::optional<Daemon> controller_;
  std::map<std::string, std::string> ids_;
  std::size_t starts_taken_ = 0;
};

Words split(std::string_view text, char separator = ' ');
std::string plugin_folder();
std::string user_name();

}  // namespace runorder::test_slurm
