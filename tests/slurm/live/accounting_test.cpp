// With slurmdbd on MariaDB. A database takes long to start, so each scenario covers much.

#include <csignal>

#include "tests/slurm/live/live.h"
#include "tests/slurm/live/usage.h"

namespace runorder::test_slurm {
namespace {

class Accounting : public Live {
 protected:
  void SetUp() override {
    Live::SetUp();
    if (const std::string missing = missing_for_accounting(); !missing.empty())
      GTEST_SKIP() << missing;
  }
};

std::string share_field(const Cluster& slurm, const std::string& account,
                        const std::string& field) {
  return slurm.run({"sshare", "-nPU", "-A", account, "-o", field});
}

// Waits until slurmctld has heard of the change.
void administer(Cluster& slurm, const std::string& change, const std::string& sign) {
  slurm.run(split("sacctmgr -i " + change));
  slurm.wait_until(change, [&] {
    return static_cast<bool>(has(slurm.run(split("scontrol show assoc_mgr")), sign));
  });
}

TEST_F(Accounting, LimitsAndSshareKeepWorking) {
  Cluster slurm({.partitions = {"Q1 TRESBillingWeights=CPU=60"},
                 .settings = {{"PriorityDecayHalfLife", "0"},
                              {"PriorityUsageResetPeriod", "YEARLY"},
                              {"AccountingStorageEnforce", "limits,safe"}},
                 .accounting = true});
  // Two ten-minute jobs fit under the first limit; the second leaves room for just one, ever.
  administer(slurm, "modify account a set GrpTRESRunMins=cpu=25", "GrpTRESRunMins=cpu=25");
  administer(slurm, "modify account b set GrpTRESMins=billing=600", "billing=600");
  for (const char* job : {"a1", "a2", "a3"}) slurm.submit(job, "-Aa -t10");
  slurm.submit("b1", "-Ab -t10");
  EXPECT_EQ(slurm.starts(3), split("a1 a2 b1"));
  EXPECT_EQ(slurm.field("a3", "Reason"), "AssocGrpCPURunMinutesLimit");

  slurm.cancel("b1");
  slurm.cancel("a1");
  slurm.submit("b2", "-Ab -t10");
  EXPECT_EQ(slurm.starts(1), Words{"a3"});
  EXPECT_EQ(slurm.field("b2", "Reason"), "AssocGrpBillingMinutes");
  const double used = 60 * seconds_run(slurm, "b1");
  EXPECT_EQ(std::stod(share_field(slurm, "b", "RawUsage")), used);

  slurm.reconfigure();
  slurm.stop_controller(SIGTERM);
  slurm.start_controller();
  EXPECT_EQ(std::stod(share_field(slurm, "b", "RawUsage")), used);
  slurm.cancel("a2");
  slurm.cancel("a3");
  EXPECT_TRUE(has(share_field(slurm, "a", "TRESRunMins"), "cpu=0,"));
  EXPECT_GT(std::stod(share_field(slurm, "b", "FairShare")), 0);
  EXPECT_FALSE(has(slurm.log(), "underflow"));

  // The stock plugin carries on from the same figures.
  slurm.stop_controller(SIGTERM);
  slurm.set("PriorityType", "priority/multifactor");
  slurm.start_controller();
  EXPECT_EQ(std::stod(share_field(slurm, "b", "RawUsage")), used);
}

TEST_F(Accounting, ALimitThatDependsOnTheNodesPickedHoldsNoJobBack) {
  Cluster slurm(
      {.rules = R"(fair_share = "p"; policies = ({ name = "p"; compute_reservation = 10; });)",
       .nodes = {"CPUs=4", "CPUs=4", "CPUs=2"},
       .partitions = {"alike Nodes=n[1-2]", "mixed Nodes=n[2-3]"},
       .accounting = true});
  administer(slurm, "modify account a set MaxTRESPerNode=cpu=2", "MaxTRESPN=cpu=2");
  administer(slurm, "modify account b set MaxTRESPerJob=cpu=3", "MaxTRESPJ=cpu=3");
  slurm.submit("spread", "-Aa -N2 -n4 --ntasks-per-node=2");
  EXPECT_EQ(slurm.starts(1), Words{"spread"});

  // A whole node is past the limit in the first partition, but need not be in the second.
  slurm.submit("large_node", "-Ab --exclusive -palike");
  slurm.submit("any_node", "-Ab --exclusive -pmixed");
  EXPECT_EQ(slurm.starts(1), Words{"any_node"});
  EXPECT_EQ(slurm.field("any_node", "NodeList"), "n3");
  EXPECT_TRUE(has(slurm.field("large_node", "system_comment"), "accounting_limit"));
}

TEST_F(Accounting, AnImportedTreeQosAndLimitsDecideTheOrder) {
  Cluster slurm(
      {.nodes = {"CPUs=3"},
       .partitions = {"Q1 TRESBillingWeights=CPU=1", "dear TRESBillingWeights=CPU=100000"},
       .settings = {{"PriorityWeightQOS", "4000000000"}},
       .accounting = true});
  administer(slurm, "add qos fast set priority=10", "QOS=fast");
  administer(slurm, "add qos single set MaxJobsPerUser=1", "QOS=single");
  slurm.run(split("sacctmgr -i modify user " + user_name() + " set qos=normal,fast,single"));
  slurm.wait_until("the QOS", [&] {
    return slurm.attempt(split("sbatch --test-only -Ab -qsingle job.sh")).status == 0;
  });
  slurm.occupy("costly", "-Aa -pdear");
  slurm.starts(0);
  slurm.cancel("costly");

  const std::string imported = slurm.run(split("runorder import slurm"));
  EXPECT_TRUE(has(imported, "It halves every 604800 seconds"));
  slurm.write_rules(imported + "\nstrict_ordering = true; sort_keys = [\"qos_priority high\"];");
  slurm.reconfigure();
  slurm.occupy("gate", "-Ab -c3");
  slurm.submit("a_fast", "-Aa -qfast");
  slurm.submit("a_limited", "-Aa -qsingle");
  slurm.submit("b_single", "-Ab -qsingle");
  slurm.submit("b_limited", "-Ab -qsingle");
  slurm.submit("b_normal", "-Ab");
  slurm.submit("b_fast", "-Ab -qfast");
  // The stock plugin recalculates as it starts, and must leave our priorities alone.
  slurm.stop_controller(SIGTERM);
  slurm.start_controller();
  slurm.settle();
  EXPECT_LT(std::stoll(slurm.field("b_fast", "PriorityLong")), 3'000'000'000);
  slurm.cancel("gate");
  EXPECT_EQ(slurm.starts(3), split("b_fast b_single b_normal")) << imported;
  EXPECT_EQ(slurm.field("b_limited", "Reason"), "QOSMaxJobsPerUserLimit");
  EXPECT_TRUE(has(slurm.field("a_limited", "system_comment"), "accounting_limit"));
}

}  // namespace
}  // namespace runorder::test_slurm
