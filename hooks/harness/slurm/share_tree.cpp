#include "hooks/harness/slurm/share_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>
#include <utility>

#include "hooks/harness/import/config_writer.h"
#include "hooks/harness/slurm/slurm_text.h"

namespace runorder::harness {
namespace {

using namespace slurm_text;

constexpr std::string_view remedy = "save the output of: sshare --all --parsable2";

struct Association {
  std::string name;
  std::string parent;
  std::int64_t shares = 0;
  double usage = 0;
};

class TreeReader {
 public:
  explicit TreeReader(Imported& imported) : imported_(imported) {}

  const std::vector<Association>& read(std::string_view text) {
    for (const std::string_view line : split(text, "\n")) {
      ++line_;
      // With several clusters, sshare names the one that follows.
      if (trim(line).empty() || line.starts_with("CLUSTER:")) continue;
      const std::vector<std::string_view> fields = split(line, "|");
      if (columns_.empty()) {
        read_header(fields);
      } else {
        read_row(fields);
      }
    }
    if (nodes_.empty()) fail("there are no accounts or users");
    return nodes_;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw std::runtime_error(fmt::format("{}:{}: {}; {}", imported_.source, line_, cause, remedy));
  }

  void read_header(const std::vector<std::string_view>& fields) {
    for (const std::string_view name : {"Account", "User", "RawShares", "RawUsage"}) {
      const auto found = std::ranges::find(fields, name, trim);
      if (found == fields.end()) fail(fmt::format("the heading has no column {}", name));
      columns_.push_back(found - fields.begin());
    }
  }

  template <typename Number>
  Number number(std::string_view text, std::string_view column) const {
    const Number value = ascii::parse<Number>(text).value_or(-1);
    if (!(value >= 0) || std::isinf(value)) {
      fail(fmt::format("{} is \"{}\", which is no amount", column, text));
    }
    return value;
  }

  void read_row(const std::vector<std::string_view>& fields) {
    if (fields.size() <= std::ranges::max(columns_)) fail("the line has too few columns");
    const std::string_view indented = fields[columns_[0]];
    const std::string account(trim(indented));
    const std::string_view user = trim(fields[columns_[1]]);
    const std::string_view shares = trim(fields[columns_[2]]);
    if (account.empty()) fail("the account is missing");

    // Each level is indented by one more blank.
    const std::size_t depth = indented.find_first_not_of(" \t");
    if (depth > parents_.size() || (depth == 0) != (user.empty() && account == "root")) {
      fail("the account is not indented below its parent");
    }
    parents_.resize(depth);
    const std::string parent = depth == 0 ? "root" : parents_.back();
    if (!user.empty()) {
      add_user(account + ":" + std::string(user), parent, shares,
               number<double>(trim(fields[columns_[3]]), "RawUsage"));
    } else if (depth == 0 || shares == "parent") {
      parents_.push_back(parent);  // Slurm counts its members as its parent's
    } else {
      // The library's own two nodes have these names.
      const bool is_taken = account == "unknown" || account == "TREEROOT";
      parents_.push_back(is_taken ? account + ":" : account);
      nodes_.push_back({parents_.back(), parent, number<std::int64_t>(shares, "RawShares")});
    }
  }

  // A user has one association per partition at some sites.
  void add_user(const std::string& name, const std::string& parent, std::string_view shares,
                double usage) {
    if (shares == "parent" && !std::exchange(has_noted_parent_, true)) {
      imported_.notes.push_back(fmt::format(
          "{}:{}: users whose FairShare is \"parent\" get 1 share each within their account",
          imported_.source, line_));
    }
    const auto [entry, is_new] = users_.try_emplace(name, nodes_.size());
    if (is_new) nodes_.push_back({name, parent});
    Association& node = nodes_[entry->second];
    node.shares += shares == "parent" ? 1 : number<std::int64_t>(shares, "RawShares");
    node.usage += usage;
  }

  Imported& imported_;
  std::size_t line_ = 0;
  std::vector<std::size_t> columns_;
  std::vector<std::string> parents_;  // by depth
  std::vector<Association> nodes_;
  std::map<std::string, std::size_t> users_;
  bool has_noted_parent_ = false;
};

ConfigValue tree_of(const std::vector<Association>& nodes) {
  std::vector<ConfigValue> groups;
  for (const Association& node : nodes) {
    ConfigValue::Settings settings{{"name", ConfigValue::text(node.name)}};
    if (node.parent != "root") settings.emplace_back("parent", ConfigValue::text(node.parent));
    settings.emplace_back("shares", ConfigValue::integer(node.shares));
    if (node.usage > 0) settings.emplace_back("initial_usage", ConfigValue::number(node.usage));
    groups.push_back(ConfigValue::group(settings));
  }
  return ConfigValue::list(groups);
}

}  // namespace

Imported import_share_tree(std::string_view sshare, const std::string& source,
                           std::int64_t half_life_seconds) {
  // Halving once per half-life would make the order jump; Slurm decays every five minutes.
  constexpr std::int64_t longest_step = 300;
  const std::int64_t step = std::min(half_life_seconds, longest_step);

  Imported imported{.source = source};
  ConfigValue::Settings policy{
      {"name", ConfigValue::text("slurm")},
      {"kind", ConfigValue::text("tree")},
      {"share_by", ConfigValue::text("account_user")},
      {"usage", ConfigValue::text("charge * walltime")},
      {"decay_seconds", ConfigValue::integer(step)},
  };
  if (step > 0) {
    const double halvings = static_cast<double>(step) / static_cast<double>(half_life_seconds);
    policy.emplace_back("decay_factor", ConfigValue::number(std::exp2(-halvings)));
  }
  policy.emplace_back("unknown_shares", ConfigValue::integer(1));
  policy.emplace_back("enforce_no_shares", ConfigValue::boolean(false));
  policy.emplace_back("tree", tree_of(TreeReader(imported).read(sshare)));

  ConfigWriter writer;
  writer.comment("Slurm's accounts and users. Usage is in billing-seconds.");
  writer.comment(step > 0 ? fmt::format("It halves every {} seconds.", half_life_seconds)
                          : "It does not decay.");
  writer.comment("Users who are added to Slurm later fall under `unknown` until they are listed.");
  writer.set("fair_share", ConfigValue::text("slurm"));
  writer.set("policies", ConfigValue::list({ConfigValue::group(policy)}));
  imported.config = writer.text();
  return imported;
}

}  // namespace runorder::harness
