
#include <new>

#include "tests/config/loading.h"
#include "tests/support/allocations.h"
#include "tests/support/files.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace runorder {
namespace {

namespace allocations = test_support::allocations;

struct Attempt {
  std::optional<LoadedConfig> loaded;  // nothing after std::bad_alloc
  bool reached_the_failure = false;
};

Attempt load_failing_at(long allocation, const std::string& text, const std::string& path) {
  Attempt attempt;
  allocations::fail_after(allocation, allocations::Shortage::once);
  try {
    attempt.loaded = load_config_text(text, path);
  } catch (const std::bad_alloc&) {
    attempt.loaded.reset();
  }
  attempt.reached_the_failure = allocations::stop_failing();
  return attempt;
}

TEST(ConfigOutOfMemory, EachFailureComesOutAsBadAlloc) {
  for (const std::string name : {"backfill", "fair-share", "round-robin", "share-tree"}) {
    const std::string path = test_support::source_path("conf/" + name + ".conf");
    const std::string text = test_support::read_file(path);
    const std::size_t settings = load_config_file(path).settings.size();
    long allocation = 0;
    for (;; ++allocation) {
      const Attempt attempt = load_failing_at(allocation, text, path);
      ASSERT_NE(attempt.loaded.has_value(), attempt.reached_the_failure) << allocation;
      if (attempt.loaded) {
        break;
      }
    }
    EXPECT_GT(allocation, 50);
    EXPECT_EQ(load_config_file(path).settings.size(), settings);
  }
}

TEST(ConfigOutOfMemory, AFailureInsideCctzDoesNotTurnTheZoneIntoUtc) {
#ifdef __SANITIZE_ADDRESS__
  const __lsan::ScopedDisabler cctz_drops_the_half_loaded_zone;
#endif
  const std::string text = R"(timezone = "Asia/Tokyo";)";
  long allocation = 0;
  while (load_failing_at(allocation, text, "site.conf").reached_the_failure) {
    ++allocation;
  }
  EXPECT_EQ(load(text).config.calendar.format(0), "1970-01-01 09:00 JST");
}

}  // namespace
}  // namespace runorder
