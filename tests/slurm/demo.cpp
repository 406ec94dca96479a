// Shows the plugin at work in a private Slurm, and leaves nothing behind.

#include <iostream>

#include "tests/slurm/cluster/cluster.h"
#include "tests/slurm/cluster/sandbox.h"

namespace {

using namespace runorder::test_slurm;

void show(const Cluster& slurm, const std::string& command) {
  std::cout << "$ " << command << '\n' << slurm.run(split(command)) << std::endl;
}

void use_rules(Cluster& slurm, const std::string& title, const std::string& rules) {
  std::cout << "\n== " << title << "\n$ cat runorder.conf\n"
            << rules << "\n$ scontrol reconfigure" << std::endl;
  slurm.run({"scancel", "-u", user_name()});
  slurm.wait_until("an empty queue", [&] { return slurm.run({"squeue", "-h"}).empty(); });
  slurm.write_rules(rules);
  slurm.reconfigure();
}

void show_starts(Cluster& slurm, std::size_t expected) {
  const Words names = slurm.starts(expected);
  std::cout << "Slurm started:" << (names.empty() ? " nothing" : "");
  for (const std::string& name : names) std::cout << ' ' << name;
  std::cout << std::endl;
}

void round_robin(Cluster& slurm) {
  use_rules(slurm, "Round robin: three partitions take turns", "round_robin = true;");
  slurm.occupy("gate", "-c10");
  for (int job = 1; job <= 9; ++job) {
    slurm.submit("J" + std::to_string(job), "-pQ" + std::to_string((job + 2) / 3));
  }
  slurm.settle();
  show(slurm, "squeue -tPD -S-p -OName:6,Partition:11,PriorityLong");
  std::cout << "The job that fills the node ends.\n";
  slurm.cancel("gate");
  show_starts(slurm, 9);
}

void strict_ordering(Cluster& slurm) {
  use_rules(slurm, "Strict ordering: nothing passes a job that must wait",
            "strict_ordering = true;");
  slurm.occupy("busy", "-c4");
  slurm.submit("wide", "-c10");
  slurm.submit("small", "-t1");
  show_starts(slurm, 0);
  show(slurm, "runorder why " + slurm.id("small"));
}

void fair_share(Cluster& slurm) {
  use_rules(slurm, "Fair share: account a is due four times the CPUs of b",
            R"(fair_share = "site";
policies = ( { name = "site"; share_by = "account"; share_decay_seconds = 0;
  shares = ( { id = "a"; weight_factor = 0.25; }, { id = "b"; weight_factor = 1; } ); } );)");
  slurm.occupy("gate", "-c10");
  std::cout << "b submits an array of 100 tasks, then a does, and 10 CPUs come free.\n";
  slurm.submit("b", "-Ab -a1-100");
  slurm.submit("a", "-Aa -a1-100");
  slurm.settle();
  slurm.cancel("gate");
  show_starts(slurm, 10);
}

}  // namespace

int main() {
  return run_in_sandbox([] {
    if (const std::string missing = missing_for_slurm(); !missing.empty())
      throw std::runtime_error(missing);
    std::cout << "Starting a private Slurm: one node of 10 CPUs, PriorityType=priority/runorder."
              << std::endl;
    Cluster slurm({.nodes = {"CPUs=10"}});
    round_robin(slurm);
    strict_ordering(slurm);
    fair_share(slurm);
    std::cout << "\ndocs/slurm.md takes you from a trial on your own cluster to uninstalling.\n";
    return 0;
  });
}
