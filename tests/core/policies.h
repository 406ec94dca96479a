#pragma once

#include <string>

namespace runorder::test_support {

inline std::string site_policy(const std::string& keys) {
  return R"(fair_share = "p"; policies = ({ name = "p"; )" + keys + " });";
}

inline const std::string tree = R"(kind = "tree"; decay_seconds = 3600; tree = (
    { name = "A"; shares = 1; }, { name = "ann"; parent = "A"; shares = 1; },
    { name = "amy"; parent = "A"; shares = 1; }, { name = "bob"; shares = 1; });)";

}  // namespace runorder::test_support
