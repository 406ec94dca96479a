// The runorder command against the live queue.

#include <csignal>

#include "tests/slurm/live/live.h"
#include "tests/slurm/live/usage.h"

namespace runorder::test_slurm {
namespace {

using Commands = Live;

// A list in the JSON that `order` prints.
std::string list_in(std::string json, const std::string& key) {
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n' || c == '"'; });
  const std::size_t first = json.find(key + ":[") + key.size() + 2;
  return json.substr(first, json.find(']', first) - first);
}

TEST_F(Commands, TryRulesWithNothingInstalledThenSwitchWithJobsPending) {
  Cluster slurm({.rules = "round_robin = true;",
                 .nodes = {"CPUs=4", "CPUs=8"},
                 .settings = {{"PriorityType", "priority/multifactor"}}});
  slurm.run(split("scontrol update node=n2 state=drain reason=test"));
  slurm.occupy("gate", "-c4");  // job 1
  slurm.submit("A", "-a1-2");
  slurm.submit("B", "-pQ2");
  slurm.submit("held", "-pQ3 --hold");
  slurm.submit("dependent", "-pQ3 -dafterok:1");
  slurm.run({"sbatch", "-o/dev/null", "-pQ3,Q2", "-A", "odd|\"name\nhere", "job.sh"});

  const std::string snapshot = slurm.run(split(
      "env SQUEUE_USERS=daemon " + test_support::build_path("bin/runorder") + " snapshot slurm"));
  const std::string order =
      slurm.run(split("runorder order --json --config runorder.conf -"), snapshot);
  EXPECT_EQ(list_in(order, "considered"), "2_1,3,6,2_2") << snapshot;
  EXPECT_EQ(list_in(order, "started"), "");
  EXPECT_TRUE(has(snapshot, R"(odd|\"name\nhere)"));

  slurm.stop_controller(SIGTERM);
  slurm.set("PriorityType", "priority/runorder");
  slurm.start_controller();
  EXPECT_TRUE(has(slurm.log(), "runorder: rules loaded"));
  EXPECT_FALSE(has(slurm.log(), "error: runorder"));
  // Some releases of sshare load the plugin, and have none of slurmctld's symbols.
  slurm.run({"LD_PRELOAD=" + plugin_folder() + "/priority_runorder.so", "sshare", "--version"});
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(4), split("A_1 B 6 A_2"));
}

TEST_F(Commands, ExplainTheLiveQueue) {
  Cluster slurm({.rules = "strict_ordering = true;" + billing_tree});
  slurm.occupy("busy", "-Aa -c2");
  slurm.submit("behind", "-Aa --hold");
  slurm.submit("wide", "-Ab --exclusive");
  slurm.wait_until("usage", [&] {
    return std::time(nullptr) > std::stoll(slurm.field("busy", "StartTime")) + 1;
  });
  slurm.run({"scontrol", "release", slurm.id("behind")});
  EXPECT_EQ(slurm.starts(0), Words{});

  const std::string why = slurm.run({"runorder", "why", slurm.id("behind")});
  EXPECT_TRUE(has(why, "strict_order (runorder holds it back)"));
  EXPECT_TRUE(has(why, "trict ordering"));
  EXPECT_EQ(slurm.attempt(split("runorder why 999")).status, 1);

  const std::string snapshot = slurm.run(split("runorder snapshot slurm"));
  const std::string live = " --config runorder.conf --state state/runorder.db ";
  EXPECT_TRUE(
      has(slurm.run(split("runorder explain --json" + live + "- " + slurm.id("behind")), snapshot),
          "strict_order"));
  EXPECT_TRUE(has(slurm.run(split("runorder shares" + live + "-"), snapshot), "50"));
  slurm.run({"touch", "new.conf"});
  const std::string trial = "runorder order --config runorder.conf --state none.db --dry-run -";
  slurm.run(split(trial), snapshot);
  EXPECT_FALSE(test_support::exists(slurm.path("none.db")));
  // Our own hold is no hold to other rules.
  EXPECT_EQ(
      list_in(slurm.run(split("runorder order --json --config new.conf -"), snapshot), "started"),
      slurm.id("behind"))
      << snapshot;

  slurm.run({"scontrol", "update", "job=" + slurm.id("behind"), "priority=1"});
  EXPECT_TRUE(has(slurm.run({"runorder", "why", slurm.id("behind")}), "to 1, which puts it last"));
}

}  // namespace
}  // namespace runorder::test_slurm
