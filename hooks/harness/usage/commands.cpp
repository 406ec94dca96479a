#include "hooks/harness/usage/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "hooks/harness/frame/input.h"
#include "hooks/harness/text/terminal.h"
#include "hooks/harness/usage/administration.h"

namespace runorder::harness {
namespace {

std::vector<Option> options_with(Option extra) {
  std::vector<Option> options = Administration::options();
  options.insert(options.begin() + 2, std::move(extra));
  return options;
}

bool is_prefix(const ListedPolicy& policy, std::string_view name) {
  return !policy.is_tree && name.ends_with('*');
}

void set(const Arguments& arguments, std::ostream& out) {
  const double history = arguments.number("AMOUNT", 0, largest_usage).value_or(0);
  Administration ledger(arguments, 0);
  const std::string share = arguments.text("SHARE");
  if (is_prefix(ledger.only_policy(), share)) {
    throw std::runtime_error(fmt::format(
        "\"{}\" is a prefix, which has no usage of its own; set each identifier under it", share));
  }
  ledger.change({}, {{ledger.only_policy().name, share, history}}, out);
}

// The share, or if it is a group or a prefix its members. A tree is listed parents first.
void add_members(const ListedPolicy& policy, const std::string& name,
                 std::vector<UsageEntry>& entries) {
  std::set<std::string_view> within;
  for (const ListedShare& share : policy.shares) {
    const bool is_named = is_prefix(policy, name)
                              ? share.name.starts_with(name.substr(0, name.size() - 1))
                              : share.name == name;
    if (!is_named && !within.contains(share.parent)) continue;
    within.insert(share.name);
    const bool is_unused_prefix = is_prefix(policy, share.name) && share.figures.total == 0;
    if (share.figures.is_group == 0 && !is_unused_prefix)
      entries.push_back({policy.name, share.name, 0});
  }
  if (within.empty()) {
    throw std::runtime_error(fmt::format(
        "policy {} has no share \"{}\"; `runorder shares` lists them", policy.name, name));
  }
}

void reset(const Arguments& arguments, std::ostream& out) {
  if (arguments.has("all") == arguments.has("SHARE")) {
    throw UsageError("name the shares to reset, or give --all");
  }
  Administration ledger(arguments, 0);
  std::vector<std::string> cleared;
  std::vector<UsageEntry> entries;
  for (const std::string& name : arguments.all("SHARE")) {
    add_members(ledger.only_policy(), name, entries);
  }
  for (const ListedPolicy& policy : ledger.policies()) {
    if (arguments.has("all")) cleared.push_back(policy.name);
  }
  ledger.change(cleared, entries, out);
}

void export_usage(const Arguments& arguments, std::ostream& out) {
  const Administration ledger(arguments, RUNORDER_OPEN_READ_ONLY);
  UsageFile file{.time = ledger.now()};
  for (const ListedPolicy& policy : ledger.policies()) {
    file.policies.push_back(policy.name);
    for (const ListedShare& share : policy.shares) {
      if (share.figures.is_group != 0 || share.figures.history <= 0) continue;
      file.entries.push_back({policy.name, share.name, share.figures.history});
    }
  }
  write_exported_usage(file, out);
}

// Gives pbsfs's entries their policy. It lists a group without members like anyone else.
void file_under(const ListedPolicy& policy, std::vector<UsageEntry>& entries) {
  std::set<std::string_view> groups;
  for (const ListedShare& share : policy.shares) {
    if (share.figures.is_group != 0) groups.insert(share.name);
  }
  std::erase_if(entries, [&groups](const UsageEntry& entry) {
    return entry.history == 0 && groups.contains(entry.share);
  });
  for (UsageEntry& entry : entries) entry.policy = policy.name;
}

void import_usage(const Arguments& arguments, std::ostream& out) {
  const std::string path = arguments.text("FILE");
  UsageFile file = read_usage_file(read_input(path, usage_file_bytes), input_name(path));
  Administration ledger(arguments, 0);
  if (!file.entries.empty() && file.entries.front().policy.empty()) {
    file_under(ledger.only_tree(), file.entries);
  } else if (arguments.has("policy")) {
    std::erase_if(file.entries, [policy = arguments.text("policy")](const UsageEntry& entry) {
      return entry.policy != policy;
    });
  }
  if (!file.pbs_units.empty()) {
    print_diagnostic(fmt::format("PBS counted usage in {}; the policy's `usage` should be the same",
                                 file.pbs_units));
  }
  std::vector<std::string> cleared;
  for (const ListedPolicy& policy : ledger.policies()) {
    const bool is_covered = std::ranges::count(file.policies, policy.name) > 0 ||
                            std::ranges::count(file.entries, policy.name, &UsageEntry::policy) > 0;
    if (is_covered && arguments.has("replace")) cleared.push_back(policy.name);
  }
  // The figures include what running jobs had used by then.
  ledger.begin_charging_at(std::min(file.time.value_or(ledger.now()), ledger.now()));
  ledger.change(cleared, file.entries, out);
}

}  // namespace

Command usage_set_command() {
  return {
      .name = "usage set",
      .summary = "Set a share's past usage: in a tree's own unit, else in CPU-seconds",
      .example = "runorder usage set --config site.conf --state usage.db alice 7200",
      .options = Administration::options(),
      .operands = {{"SHARE"}, {"AMOUNT"}},
      .run = set,
  };
}

Command usage_reset_command() {
  return {
      .name = "usage reset",
      .summary = "Forget the past usage of some shares or groups, or of all",
      .example = "runorder usage reset --config site.conf --state usage.db physics",
      .options = options_with({"all", "", "Every share"}),
      .operands = {{.name = "SHARE", .required = false, .repeats = true}},
      .run = reset,
  };
}

Command usage_export_command() {
  return {
      .name = "usage export",
      .summary = "Print each share's past usage as JSON",
      .example = "runorder usage export --config site.conf --state usage.db > usage.json",
      .options = Administration::options(),
      .run = export_usage,
  };
}

Command usage_import_command() {
  return {
      .name = "usage import",
      .summary = "Set past usage from an export, or from the output of pbsfs",
      .example = "pbsfs | runorder usage import --config site.conf --state usage.db -",
      .options = options_with({"replace", "", "Also reset the shares that the file leaves out"}),
      .operands = {{"FILE"}},
      .run = import_usage,
  };
}

}  // namespace runorder::harness
