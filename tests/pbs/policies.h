#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

// The configurations that the stand-in and the live tests both try.
namespace runorder::test_support {

inline std::string policy(std::string_view settings) {
  return fmt::format(R"(fair_share = "site"; policies = ( {{ name = "site"; {} }} );)", settings);
}

inline const std::string eight_to_one =
    policy(R"(shares = ( { id = "alice"; weight_factor = 0.125; } );)");
inline const std::string half_reserved = policy("compute_reservation = 50;");

}  // namespace runorder::test_support
