#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace runorder::test_support {

inline testing::AssertionResult has_in_order(std::string_view text,
                                             std::initializer_list<std::string_view> parts) {
  std::size_t at = 0;
  for (const std::string_view part : parts) {
    if (at = text.find(part, at); at == std::string_view::npos) {
      return testing::AssertionFailure() << "no \"" << part << "\" in its place in:\n"
                                         << text.substr(0, 4000);
    }
  }
  return testing::AssertionSuccess() << text.substr(0, 4000);
}

inline testing::AssertionResult has(std::string_view text, std::string_view part) {
  return has_in_order(text, {part});
}

// What stands between each opener and the next closer, or else the end.
inline std::vector<std::string> between(std::string_view text, std::string_view opener,
                                        std::string_view closer) {
  std::vector<std::string> parts;
  for (std::size_t at = text.find(opener); at != std::string_view::npos;
       at = text.find(opener, at)) {
    at += opener.size();
    at += parts.emplace_back(text.substr(at, text.find(closer, at) - at)).size() + closer.size();
  }
  return parts;
}

}  // namespace runorder::test_support
