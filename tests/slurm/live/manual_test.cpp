#include <csignal>

#include "tests/slurm/live/live.h"

namespace runorder::test_slurm {
namespace {

using Manual = Live;

TEST_F(Manual, ItsCommandsRunFromTheTrialToLeaving) {
  if (const std::string missing = missing_for_accounting(); !missing.empty())
    GTEST_SKIP() << missing;
  Cluster slurm(
      {.settings = {{"PriorityType", "priority/multifactor"},
                    {"SchedulerParameters", "sched_interval=1,batch_sched_delay=0,bf_interval=1"},
                    {"FirstJobId", "1232"}},
       .accounting = true});
  slurm.stop_controller(SIGTERM);
  const test_support::Finished finished =
      slurm.attempt({test_support::source_path("tests/manual/on_slurm.sh"),
                     test_support::build_path(""), slurm.path("")});
  EXPECT_EQ(finished.status, 0) << finished;
}

}  // namespace
}  // namespace runorder::test_slurm
