#include "plugin/config/keys/shares.h"

#include <algorithm>
#include <utility>

#include "core/model/limits.h"
#include "core/text/ascii.h"
#include "core/text/quote.h"
#include "plugin/config/keys/key_table.h"
#include "plugin/config/reader_limits.h"

namespace runorder::config {
namespace {

constexpr std::size_t longest_identifier = 255;
constexpr double least_weight = 0.0001;
constexpr double most_weight = 999.9999;
constexpr std::int64_t most_tree_shares = 1'000'000'000'000;

std::vector<std::string> read_names(const Value& list) {
  std::vector<std::string> names;
  for (const Value& entry : list.list(limits::list_entries)) {
    names.emplace_back(entry.name(limits::name_bytes));
    if (names.back().find(',') != std::string::npos) {
      entry.refuse(R"(give each name its own quotes, as in ["a", "b"])");
    }
  }
  return names;
}

template <typename Share>
constexpr std::array access_keys{
    Key<Share>{"users", [](const Value& value, Share& to) { to.access.users = read_names(value); }},
    Key<Share>{"groups",
               [](const Value& value, Share& to) { to.access.groups = read_names(value); }},
};

template <typename Share, std::size_t Size>
Share read_share(const Value& group, const std::array<Key<Share>, Size>& keys) {
  refuse_unknown_keys(group, names_in(keys, access_keys<Share>));
  Share share;
  read_keys(group, keys, share);
  read_keys(group, access_keys<Share>, share);
  return share;
}

// ---- Flat shares ----

std::string_view stem_of(std::string_view id) {
  return id.substr(0, id.size() - (id.ends_with('*') ? 1 : 0));
}

// Wider than AWS Batch's, for the names that users, groups and accounts have.
bool is_identifier_letter(char letter) {
  return ascii::is_alphanumeric(letter) || ascii::is_one_of(letter, "-_.@:+$/\\ ") ||
         static_cast<unsigned char>(letter) > '\x7f';
}

void read_id(const Value& value, FlatShare& share) {
  share.id = value.name(longest_identifier + (value.text().ends_with('*') ? 1 : 0));
  if (!std::ranges::all_of(stem_of(share.id), is_identifier_letter)) {
    value.refuse(
        "a share identifier has letters, digits, spaces and -_.@:+$/\\, and may end in one *");
  }
}

constexpr std::array flat_share_keys{
    Key<FlatShare>{"id", read_id, Need::required},
    Key<FlatShare>{"weight_factor",
                   [](const Value& value, FlatShare& to) {
                     to.weight_factor = value.number(least_weight, most_weight);
                   }},
};

// Sorted by stem, whatever a prefix covers comes right after it, or has the same stem.
void refuse_overlap(const std::vector<FlatShare>& shares, const std::vector<Value>& entries) {
  std::vector<std::pair<std::string_view, std::size_t>> stems;
  stems.reserve(shares.size());
  for (const FlatShare& share : shares) {
    stems.emplace_back(stem_of(share.id), stems.size());
  }
  std::ranges::sort(stems);
  for (std::size_t at = 1; at < stems.size(); ++at) {
    const auto& [stem, index] = stems[at - 1];
    const auto& [next_stem, next_index] = stems[at];
    if (shares[index].id.ends_with('*') ? next_stem.starts_with(stem) : next_stem == stem) {
      const auto [earlier, later] = std::minmax(index, next_index);
      entries[later].fail("share identifier " + excerpt(shares[later].id) + " overlaps " +
                              excerpt(shares[earlier].id) + " on line " +
                              std::to_string(entries[earlier].line()),
                          "an identifier may match only one entry, so remove or rename one");
    }
  }
}

// ---- Trees ----

struct ListedNode : TreeNode {
  std::optional<Value> parent_value;
};

constexpr std::array tree_node_keys{
    Key<ListedNode>{
        "name",
        [](const Value& value, ListedNode& to) { to.name = value.name(limits::name_bytes); },
        Need::required},
    Key<ListedNode>{"parent", [](const Value& value, ListedNode& to) { to.parent_value = value; }},
    Key<ListedNode>{"shares",
                    [](const Value& value, ListedNode& to) { to.shares = read_tree_shares(value); },
                    Need::required},
    Key<ListedNode>{"initial_usage",
                    [](const Value& value, ListedNode& to) {
                      to.initial_usage = value.number(0, limits::usage);
                    }},
};

// Until it is placed, a node is known by its position among the built-in and the listed ones.
class TreeBuilder {
 public:
  TreeBuilder(const Value& list, std::vector<TreeNode>& tree)
      : entries_(list.list(limits::listed_shares)), tree_(tree) {
    nodes_.reserve(built_in + entries_.size());
    nodes_.resize(built_in);
    for (const Value& entry : entries_) {
      const ListedNode& node = nodes_.emplace_back(read_share(entry, tree_node_keys));
      if (built_in_named(node.name)) {
        entry.fail("the node " + quote(node.name) + " is built in",
                   "remove it; unknown_shares sets the shares of \"unknown\"");
      }
      names_.add(entry.at("name"));
    }
    for (ListedNode& node : nodes_) {
      node.parent = node.parent_value ? position_of(*node.parent_value) : TreeNode::root;
    }
  }

  void build() {
    places_.resize(nodes_.size());
    places_[TreeNode::root] = {TreeNode::root, 0, true};
    places_[TreeNode::unknown] = {TreeNode::unknown, 1, true};
    tree_.reserve(nodes_.size());
    std::vector<std::uint32_t> path;
    for (std::uint32_t start = built_in; start < nodes_.size(); ++start) {
      for (std::uint32_t at = start; !places_[at].is_placed; at = nodes_[at].parent) {
        if (std::exchange(places_[at].is_on_path, true)) {
          entries_[at - built_in].fail(
              "the node " + excerpt(nodes_[at].name) + " is its own ancestor",
              "change a parent so that the line leads to \"root\"");
        }
        path.push_back(at);
      }
      for (; !path.empty(); path.pop_back()) {
        place(path.back());
      }
    }
  }

 private:
  static constexpr std::uint32_t built_in = 2;

  struct Place {
    std::uint32_t index = 0;
    std::uint32_t depth = 0;
    bool is_placed = false;
    bool is_on_path = false;
  };

  std::optional<std::uint32_t> built_in_named(std::string_view name) const {
    for (const std::uint32_t node : {TreeNode::root, TreeNode::unknown}) {
      if (tree_[node].name == name) {
        return node;
      }
    }
    return std::nullopt;
  }

  std::uint32_t position_of(const Value& name) const {
    if (const auto node = name.text() == "root" ? TreeNode::root : built_in_named(name.text())) {
      return *node;
    }
    if (const auto listed = names_.find(name.text())) {
      return static_cast<std::uint32_t>(built_in + *listed);
    }
    std::vector<std::string_view> known = names_in(tree_, std::span(nodes_).subspan(built_in));
    known.resize(std::min<std::size_t>(known.size(), 10'000));  // to refuse quickly
    name.fail("the parent " + excerpt(name.text()) + " is not in the tree",
              closest_choice(name.text(), known) ? remedy_for_unknown(name.text(), known)
                                                 : "add a node of that name");
  }

  void place(std::uint32_t position) {
    TreeNode& node = nodes_[position];
    const Place parent = places_[node.parent];
    if (parent.depth == limits::tree_depth) {
      entries_[position - built_in].fail("the node " + excerpt(node.name) + " lies more than " +
                                             std::to_string(limits::tree_depth) + " levels deep",
                                         "make the tree flatter");
    }
    places_[position] = {static_cast<std::uint32_t>(tree_.size()), parent.depth + 1, true};
    node.parent = parent.index;
    tree_.push_back(std::move(node));
  }

  std::vector<Value> entries_;
  std::vector<ListedNode> nodes_;
  std::vector<Place> places_;
  UniqueNames names_;
  std::vector<TreeNode>& tree_;
};

}  // namespace

std::vector<FlatShare> read_flat_shares(const Value& list) {
  const std::vector<Value> entries = list.list(limits::listed_shares);
  std::vector<FlatShare> shares;
  shares.reserve(entries.size());
  for (const Value& entry : entries) {
    shares.push_back(read_share(entry, flat_share_keys));
  }
  refuse_overlap(shares, entries);
  return shares;
}

void read_tree(const Value& list, std::vector<TreeNode>& tree) { TreeBuilder(list, tree).build(); }

std::int64_t read_tree_shares(const Value& value) { return value.integer(0, most_tree_shares); }

}  // namespace runorder::config
