#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/harness/text/json_writer.h"

// Copies of what the library lists, and the forms in which `check` and `shares` both show it.
namespace runorder::harness {

struct ListedShare {
  std::string name;
  std::string parent;
  runorder_share figures{};  // its texts are null
};

struct ListedPolicy {
  std::string name;
  std::string share_by;
  std::vector<std::pair<std::string, std::string>> tags;
  bool is_tree = false;
  std::int64_t decay_seconds = 0;
  double decay_factor = 0;
  std::uint32_t compute_reservation = 0;
  std::vector<ListedShare> shares;
};

std::vector<ListedPolicy> list_policies(host::Instance& instance, std::int64_t now);

// One printable line with the policy's name and settings, and one with its tags if it has any.
std::string heading_of(const ListedPolicy& policy);
// Its name and settings, as members of the open object.
void write_settings(const ListedPolicy& policy, JsonWriter& json);

// Indented by its depth in the tree.
std::string label_of(const ListedPolicy& policy, const ListedShare& share);
const char* weight_heading(const ListedPolicy& policy);
std::string show_number(double number);

}  // namespace runorder::harness
