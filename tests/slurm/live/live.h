#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/slurm/cluster/cluster.h"
#include "tests/support/text.h"

namespace runorder::test_slurm {

class Live : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string missing = missing_for_slurm(); !missing.empty()) GTEST_SKIP() << missing;
  }
};

using test_support::has;

inline Words sorted(Words words) {
  std::sort(words.begin(), words.end());
  return words;
}

// A flat policy by account, with further settings.
inline std::string by_account(const std::string& settings) {
  return R"(fair_share = "site"; policies = ( { name = "site"; share_by = "account"; )" + settings +
         " } );";
}

}  // namespace runorder::test_slurm
