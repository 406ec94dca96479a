#include "hooks/harness/ordering/policies.h"

#include <fmt/core.h>

#include <cmath>

#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

ListedPolicy copy_of(const runorder_policy& policy) {
  ListedPolicy copy{.name = policy.name,
                    .share_by = policy.share_by,
                    .is_tree = policy.kind == RUNORDER_POLICY_TREE,
                    .decay_seconds = policy.decay_seconds,
                    .decay_factor = policy.decay_factor,
                    .compute_reservation = policy.compute_reservation};
  for (std::uint32_t i = 0; i < policy.tag_count; ++i) {
    copy.tags.emplace_back(policy.tags[i].key, policy.tags[i].value);
  }
  return copy;
}

ListedShare copy_of(const runorder_share& share) {
  ListedShare copy{share.name, share.parent != nullptr ? share.parent : "", share};
  copy.figures.policy = copy.figures.name = copy.figures.parent = nullptr;
  return copy;
}

std::string memory_of(const ListedPolicy& policy) {
  if (policy.decay_seconds == 0) {
    return policy.is_tree ? "usage never decays" : "only running jobs count";
  }
  return policy.is_tree ? fmt::format("usage is multiplied by {} every {} s", policy.decay_factor,
                                      policy.decay_seconds)
                        : fmt::format("usage fades over {} s", policy.decay_seconds);
}

}  // namespace

std::vector<ListedPolicy> list_policies(host::Instance& instance, std::int64_t now) {
  std::vector<ListedPolicy> policies;
  instance.list_policies(
      [&](const runorder_policy& policy) { policies.push_back(copy_of(policy)); });
  std::size_t current = 0;
  instance.list_shares(now, [&](const runorder_share& share) {
    while (policies.at(current).name != share.policy) ++current;
    policies[current].shares.push_back(copy_of(share));
  });
  return policies;
}

std::string heading_of(const ListedPolicy& policy) {
  std::string heading = fmt::format("Policy {}: {} by {}; {}", printable(policy.name),
                                    policy.is_tree ? "a tree of shares" : "shares", policy.share_by,
                                    memory_of(policy));
  if (policy.compute_reservation > 0) {
    heading += fmt::format("; compute reservation {}", policy.compute_reservation);
  }
  heading += ".\n";
  std::string tags;
  for (const auto& [key, value] : policy.tags) {
    tags += fmt::format("{} {}={}", tags.empty() ? "Tags:" : ",", key, value);
  }
  return tags.empty() ? heading : heading + printable(tags) + "\n";
}

void write_settings(const ListedPolicy& policy, JsonWriter& json) {
  json.field("name", policy.name).field("kind", policy.is_tree ? "tree" : "flat");
  json.field("share_by", policy.share_by).field("decay_seconds", policy.decay_seconds);
  if (policy.is_tree) {
    json.field("decay_factor", policy.decay_factor);
  } else {
    json.field("compute_reservation", policy.compute_reservation);
  }
  json.key("tags").begin_object();
  for (const auto& [key, value] : policy.tags) json.field(key, value);
  json.end_object();
}

std::string label_of(const ListedPolicy& policy, const ListedShare& share) {
  return std::string(policy.is_tree ? std::size_t{2} * share.figures.depth : 0, ' ') + share.name;
}

const char* weight_heading(const ListedPolicy& policy) {
  return policy.is_tree ? "SHARES" : "WEIGHT";
}

std::string show_number(double number) {
  const bool is_plainer_whole = std::abs(number) >= 1e6 && std::abs(number) < 1e15;
  return is_plainer_whole ? fmt::format("{:.0f}", number) : fmt::format("{:.7g}", number);
}

}  // namespace runorder::harness
