#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "tests/support/process.h"
#include "tests/support/text.h"

namespace runorder::test_support {

inline testing::AssertionResult holds(const std::string& text,
                                      std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (testing::AssertionResult found = test_support::has(text, part); !found) return found;
  }
  return testing::AssertionSuccess();
}

// Exit status 1, no configuration, and a message with those parts.
inline testing::AssertionResult is_refused(const Finished& finished,
                                           std::initializer_list<std::string_view> parts) {
  if (finished.status != 1 || !finished.out.empty()) {
    return testing::AssertionFailure() << "not refused: " << finished;
  }
  return holds(finished.err, parts);
}

}  // namespace runorder::test_support
