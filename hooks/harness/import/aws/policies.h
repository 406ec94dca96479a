#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace runorder::harness::aws_import {

struct Share {
  std::string identifier;
  double weight_factor = 1;
};

struct Policy {
  std::optional<std::string> name;
  std::string logical_id;  // in a CloudFormation template
  std::int64_t share_decay_seconds = 600;
  std::int64_t compute_reservation = 0;
  std::vector<Share> shares;
  std::vector<std::pair<std::string, std::string>> tags;
};

// Finds the fair-share policies, at least one, in any of the shapes that AWS takes or prints. What
// it notes or throws says where in the JSON, but not in which file.
std::vector<Policy> read_policies(const std::string& json, std::vector<std::string>& notes);

}  // namespace runorder::harness::aws_import
