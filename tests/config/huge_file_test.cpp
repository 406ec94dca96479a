#include "plugin/config/reader_limits.h"
#include "tests/config/loading.h"

namespace runorder {
namespace {

TEST(HugeConfigFile, IsRefusedBeforeItIsParsed) {
  EXPECT_TRUE(
      has(error_of("a = [" + repeated("[{},{},{},{},{},{},{},{},{}],", limits::config_values / 10) +
                   "];"),
          "more than 5000000 values"));
  EXPECT_TRUE(has(error_of("shares = (" + repeated("{},", limits::list_entries + 1) + ");"),
                  "\"shares\" has more than 1000000 entries"));
}

}  // namespace
}  // namespace runorder
