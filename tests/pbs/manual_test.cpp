#include <gtest/gtest.h>

#include "tests/pbs/stand_in/site.h"

namespace runorder::stand_in {
namespace {

TEST(PbsManual, ItsCommandsRunFromTheTrialToUninstalling) {
  Site site;
  site.reset(4);
  site.state["resource"].clear();
  site.submit("1233.server", "alice", "Resource_List.ncpus=3");
  site.schedule();
  site.submit("1234.server", "bob", "Resource_List.ncpus=4");
  const test_support::Finished finished =
      site.run({test_support::source_path("tests/manual/on_pbs.sh"), test_support::build_path("")});
  EXPECT_EQ(finished.status, 0) << finished;
}

}  // namespace
}  // namespace runorder::stand_in
