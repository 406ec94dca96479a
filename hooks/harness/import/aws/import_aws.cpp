#include "hooks/harness/import/aws/import_aws.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <cmath>
#include <filesystem>
#include <stdexcept>

#include "hooks/harness/frame/input.h"
#include "hooks/harness/import/aws/policies.h"
#include "hooks/harness/import/config_writer.h"

namespace runorder::harness {
namespace {

using aws_import::Policy;
using aws_import::Share;
using Value = ConfigValue;

constexpr std::size_t largest_file = 16 * mebibyte;
constexpr std::size_t longest_name = 128;
constexpr std::int64_t shortest_decay_in_aws = 600;

std::string name_after_file(const std::string& path, const std::string& suffix) {
  const std::string stem = path == "-" ? "stdin" : std::filesystem::path(path).stem().string();
  std::string name = stem + suffix;
  std::ranges::replace_if(name, !(boost::is_alnum() || boost::is_any_of("-_")), '_');
  return name.substr(name.size() - std::min(name.size(), longest_name));
}

void name_the_nameless(const std::string& path, std::vector<Policy>& policies) {
  const bool are_several =
      std::ranges::count_if(policies, [](const Policy& policy) { return !policy.name; }) > 1;
  for (Policy& policy : policies) {
    if (!policy.name) {
      policy.name = name_after_file(path, are_several ? '-' + policy.logical_id : "");
    }
  }
}

// Unlike weights that add up to 1 or 100 were probably meant as parts of the whole.
bool looks_like_percentages(const std::vector<Share>& shares) {
  double sum = 0;
  bool differ = false;
  for (const Share& share : shares) {
    sum += share.weight_factor;
    differ = differ || share.weight_factor != shares.front().weight_factor;
  }
  return differ && std::min(std::abs(sum - 1), std::abs(sum - 100)) < 1e-9;
}

void add_notes(const Policy& policy, std::vector<std::string>& notes) {
  if (policy.share_decay_seconds < shortest_decay_in_aws) {
    notes.push_back(fmt::format(
        "policy {}: the decay of {} s is kept as written, but AWS today treats it as {}",
        *policy.name, policy.share_decay_seconds, shortest_decay_in_aws));
  }
  if (looks_like_percentages(policy.shares)) {
    notes.push_back(fmt::format(
        "policy {}: the weights add up like percentages, but a lower weight gets more, here as in "
        "AWS; `runorder check` shows what each comes to",
        *policy.name));
  }
}

Value to_value(const Policy& policy) {
  std::vector<Value> shares;
  shares.reserve(policy.shares.size());
  for (const Share& share : policy.shares) {
    shares.push_back(Value::group({{"id", Value::text(share.identifier)},
                                   {"weight_factor", Value::number(share.weight_factor)}}));
  }
  ConfigValue::Settings settings{
      {"name", Value::text(*policy.name)},
      {"share_by", Value::text("share")},
      {"charge", Value::text("cpus")},
      {"share_decay_seconds", Value::integer(policy.share_decay_seconds)},
      {"compute_reservation", Value::integer(policy.compute_reservation)},
      {"shares", Value::list(shares)},
  };
  std::vector<Value> tags;
  tags.reserve(policy.tags.size());
  for (const auto& [key, value] : policy.tags) {
    tags.push_back(Value::group({{"key", Value::text(key)}, {"value", Value::text(value)}}));
  }
  if (!tags.empty()) {
    settings.emplace_back("tags", Value::list(tags));
  }
  return Value::group(settings);
}

std::string write_config(const std::vector<Policy>& policies) {
  std::vector<Value> values(policies.size(), Value::group({}));
  std::ranges::transform(policies, values.begin(), to_value);
  ConfigWriter out;
  out.comment("Imported from AWS Batch by `runorder import aws`.");
  out.section("The policy for all queues. A queue can name another one in `queues`.");
  out.set("fair_share", Value::text(*policies.front().name));
  out.section("A lower weight_factor gets more. share_by can also be user, group or account.");
  out.set("policies", Value::list(values));
  return out.text();
}

}  // namespace

Imported import_aws(const std::string& path) {
  Imported imported{.source = input_name(path)};
  const std::string json = read_input(path, largest_file);
  std::vector<Policy> policies;
  try {
    policies = aws_import::read_policies(json, imported.notes);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(imported.source + ": " + error.what());
  }
  name_the_nameless(path, policies);
  for (const Policy& policy : policies) {
    add_notes(policy, imported.notes);
  }
  for (std::string& note : imported.notes) {
    note.insert(0, imported.source + ": ");
  }
  imported.config = write_config(policies);
  return imported;
}

}  // namespace runorder::harness
