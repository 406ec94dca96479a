#include "hooks/harness/usage/administration.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <map>
#include <ostream>
#include <utility>

#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/text/table.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

struct Change {
  double before = 0;
  double after = 0;
  bool was_known = false;
};

using Changes = std::map<std::pair<std::string, std::string>, Change>;  // by policy and share

std::string names_of(const std::vector<ListedPolicy>& policies) {
  std::string names;
  for (const ListedPolicy& policy : policies) names += (names.empty() ? "" : ", ") + policy.name;
  return names;
}

void print_changes_as_json(const Changes& changes, std::ostream& out) {
  JsonWriter json(out);
  json.begin_object().key("shares").begin_array();
  for (const auto& [key, change] : changes) {
    json.begin_object().field("policy", key.first).field("name", key.second);
    json.field("before", change.before).field("history", change.after).end_object();
  }
  json.end_array().end_object();
}

void print_changes(const Changes& changes, std::ostream& out) {
  Table table({{"POLICY"}, {"SHARE"}, {"BEFORE", Align::right}, {"AFTER", Align::right}, {"NOTE"}});
  for (const auto& [key, change] : changes) {
    table.add({key.first, key.second, show_number(change.before), show_number(change.after),
               change.was_known ? "" : "new: neither listed nor charged before"});
  }
  if (table.empty()) {
    out << "There was no usage to change.\n";
  } else {
    table.print(out);
    out << "Saved. A running scheduler takes this up at its next save.\n";
  }
}

}  // namespace

std::vector<Option> Administration::options() {
  return {config_option(),
          state_option(),
          {"policy", "NAME", "Only this policy; needed where several could be meant"},
          {"at", "TIME", "The time, in epoch seconds, at which the figures hold; by default now"},
          json_option(),
          plugin_option()};
}

Administration::Administration(const Arguments& arguments, std::uint32_t open_flags)
    : prints_json_(arguments.has("json")),
      now_(arguments.integer("at", 0, limits::latest_now).value_or(std::time(nullptr))),
      instance_(open_instance(arguments, open_flags)) {
  if (instance_.state_path().empty()) {
    throw UsageError("no ledger is named; give --state, or set state_file in the configuration");
  }
  instance_.set_usage(now_, {});  // changes nothing, but fails if the ledger cannot be read
  policies_ = list_policies(instance_, now_);
  if (policies_.empty()) throw std::runtime_error("the configuration has no fair-share policy");
  if (const std::string name = arguments.text("policy"); arguments.has("policy")) {
    const std::string known = names_of(policies_);
    std::erase_if(policies_, [&name](const ListedPolicy& policy) { return policy.name != name; });
    if (policies_.empty()) {
      throw std::runtime_error(
          fmt::format("the configuration has no policy \"{}\"; it has {}", name, known));
    }
  }
}

const ListedPolicy& Administration::only_policy() const {
  if (policies_.size() > 1) {
    throw UsageError("say with --policy which of these is meant: " + names_of(policies_));
  }
  return policies_.front();
}

const ListedPolicy& Administration::only_tree() const {
  const auto trees = std::ranges::count_if(policies_, &ListedPolicy::is_tree);
  return trees == 1 ? *std::ranges::find_if(policies_, &ListedPolicy::is_tree) : only_policy();
}

void Administration::begin_charging_at(std::int64_t time) {
  if (std::filesystem::exists(instance_.state_path())) return;
  instance_.run({.size = sizeof(runorder_cycle), .now = time}, RUNORDER_MODE_RANK);
}

void Administration::change(const std::vector<std::string>& cleared,
                            const std::vector<UsageEntry>& entries, std::ostream& out) {
  std::vector<runorder_usage_change> calls;
  calls.reserve(cleared.size() + entries.size());
  Changes changes;
  for (const std::string& policy : cleared) calls.push_back({policy.c_str(), nullptr, 0});
  for (const UsageEntry& entry : entries) {
    calls.push_back({entry.policy.c_str(), entry.share.c_str(), entry.history});
    changes[{entry.policy, entry.share}] = {.after = entry.history};
  }
  for (const ListedPolicy& policy : policies_) {
    const bool is_cleared = std::ranges::count(cleared, policy.name) > 0;
    for (const ListedShare& share : policy.shares) {
      const bool loses_usage =
          is_cleared && share.figures.is_group == 0 && share.figures.history > 0;
      if (loses_usage || changes.contains({policy.name, share.name})) {
        Change& change = changes[{policy.name, share.name}];
        change.before = share.figures.history;
        change.was_known = true;
      }
    }
    const bool keeps_no_history = !policy.is_tree && policy.decay_seconds == 0;
    if (keeps_no_history && std::ranges::count(entries, policy.name, &UsageEntry::policy) > 0) {
      print_warning(fmt::format(
          "policy {} has share_decay_seconds = 0, so only what runs now counts", policy.name));
    }
  }
  instance_.set_usage(now_, calls);
  instance_.save();
  (prints_json_ ? print_changes_as_json : print_changes)(changes, out);
}

}  // namespace runorder::harness
