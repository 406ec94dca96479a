// Instances on separate threads share nothing. `./dev tsan` runs this under ThreadSanitizer.
#include <thread>

#include "tests/abi/site.h"
#include "tests/support/library.h"

namespace runorder::test_support {
namespace {

void work(const TempFolder& folder, const std::string& name, const std::string& ledger) {
  const std::string config = R"(timezone = "Europe/Berlin"; formula = "ncpus ** 2";
      prime_hours = { weekday = "06:00-17:30"; }; log_level = "debug"; log_file = "log";
      metrics_file = "metrics";)" +
                             tree_policy();
  for (int round = 0; round < 5; ++round) {
    Site site(host::InstanceOptions{.config_path = folder.write(name + ".conf", config),
                                    .state_path = ledger});
    site.running("r", "ann", 2, t0);
    site.queued("a", "ann");
    site.queued("b", "bob");
    site.queued("wide", "bob", 100);
    for (int second = round * 20 + 1; second <= round * 20 + 20; ++second) {
      EXPECT_EQ(site.run(t0 + second), (Ids{"b", "a"}));
      EXPECT_NE(site.instance.explain_job(3), "");
    }
    site.instance.reload();
    site.instance.save();
    EXPECT_TRUE(fails([&] { site.instance.next(); }, RUNORDER_BAD_CALL, "begin()"));
  }
}

TEST(Threads, InstancesAreIndependent) {
  const host::Library library = load_library();
  const TempFolder folder;
  const Ids ledgers{folder.path("own"), folder.path("shared"), folder.path("shared")};
  {
    std::vector<std::jthread> threads;
    for (const std::string& ledger : ledgers) {
      threads.emplace_back(work, std::cref(folder), std::to_string(threads.size()), ledger);
    }
  }
  for (const std::string& ledger : ledgers) {
    EXPECT_EQ(Site(tree_policy(), ledger).share("ann").total, 200);
  }
}

}  // namespace
}  // namespace runorder::test_support
