#include "hooks/harness/import/pbs/resource_group.h"

#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <unordered_set>

namespace runorder::harness::pbs_import {
namespace {

using Names = std::unordered_set<std::string>;

bool is_root(const std::string& parent) { return parent == "root" || parent == "TREEROOT"; }

// Why PBS drops the line, or nothing.
std::string read_node(const Line& line, const Names& names, ShareNode& node) {
  const std::vector<std::string> words = words_of(line.text);
  std::int64_t id = 0;
  if (words.size() < 4) {
    return "write a name, an id, a parent and the shares";
  }
  node = {words[0], is_root(words[2]) ? "" : words[2]};
  if (names.contains(node.name)) {
    return "that name is already in the tree";
  }
  if (!node.parent.empty() && !names.contains(node.parent)) {
    return "its parent must be root, unknown or the name on an earlier line";
  }
  if (!boost::conversion::try_lexical_convert(words[1], id) ||
      !boost::conversion::try_lexical_convert(words[3], node.shares)) {
    return "the id and the shares must be whole numbers";
  }
  return "";
}

}  // namespace

std::vector<ShareNode> read_resource_group(const SourceFile& file) {
  std::vector<ShareNode> nodes;
  Names names{"TREEROOT", "unknown"};
  for (const Line& line : file.lines()) {
    if (is_skipped(line.text)) {
      continue;
    }
    ShareNode node;
    if (const std::string fault = read_node(line, names, node); !fault.empty()) {
      file.note(line, "dropped, as in PBS: " + fault);
      continue;
    }
    if (node.shares < 0) {
      file.note(line, "shares cannot be negative; imported as 0");
      node.shares = 0;
    }
    names.insert(node.name);
    nodes.push_back(std::move(node));
  }
  if (!nodes.empty() && file.text().find("\r\n") != std::string::npos) {
    file.note(0,
              "PBS drops a line whose shares are followed by a Windows line end; imported as "
              "written, so the order may differ from today's");
  }
  return nodes;
}

}  // namespace runorder::harness::pbs_import
