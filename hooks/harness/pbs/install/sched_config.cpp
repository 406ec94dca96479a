#include "hooks/harness/pbs/install/sched_config.h"

#include <fmt/core.h>
#include <runorder.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <set>
#include <vector>

#include "core/text/ascii.h"
#include "hooks/pbs/cluster/marks.h"

namespace runorder::harness::pbs_install {
namespace {

constexpr std::string_view disabled = "#runorder# ";
constexpr std::string_view block_start = "# runorder: `runorder pbs uninstall` removes these lines";
constexpr std::string_view block_end = "# runorder: end";
constexpr std::array<std::string_view, 7> ordering_keys{
    "round_robin", "by_queue", "fair_share",  "strict_ordering",
    "strict_fifo", "backfill", "job_sort_key"};

// Each with its line end.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

bool is_continued(std::string_view line) { return ascii::trim(line).ends_with('\\'); }

std::string_view key_of(std::string_view line) {
  line = ascii::trim(line);
  return line.substr(0, line.find_first_of(": \t\r\n"));
}

std::string listed_resource() { return std::string(pbs::go_resource) + ","; }

// The value is a word or a quotation, and may begin on a continuation line.
void add_go_resource(std::string& setting) {
  std::size_t place = setting.find_first_of(": \t", setting.find("resources"));
  place = setting.find_first_not_of(": \t\r\n\\", place);
  if (place == std::string::npos) return;
  if (setting[place] == '"' || setting[place] == '\'') ++place;
  setting.insert(place, listed_resource());
}

std::string our_lines(const SchedConfigEdit& edit) {
  const auto truth = [&](std::size_t period) {
    return edit.is_strict.at(period) ? "True" : "False";
  };
  return fmt::format(
      "{}\nround_robin: False ALL\nby_queue: False ALL\nfair_share: False ALL\n"
      "strict_ordering: {} prime\nstrict_ordering: {} non_prime\n"
      "job_sort_key: \"{} HIGH\" ALL\nserver_dyn_res: \"{} !{}\"\n{}\n",
      block_start, truth(RUNORDER_PRIME), truth(RUNORDER_NON_PRIME), pbs::rank_resource,
      pbs::go_resource, edit.wrapper, block_end);
}

bool is_our_line(std::string_view line) {
  const std::string_view key = key_of(line);
  return std::ranges::count(ordering_keys, key) > 0 ||
         (key == "server_dyn_res" && line.find(pbs::go_resource) != std::string_view::npos);
}

}  // namespace

std::string add_our_edits(std::string_view text, const SchedConfigEdit& edit) {
  const std::string original = remove_our_edits(text);
  // At the top, so that nothing depends on how the file ends.
  std::string result = our_lines(edit);
  const std::vector<std::string_view> lines = lines_of(original);
  for (std::size_t next = 0; next < lines.size();) {
    const std::string_view key = key_of(lines[next]);
    const bool orders = std::ranges::count(ordering_keys, key) > 0;
    std::string setting;
    for (bool goes_on = true; goes_on && next < lines.size();
         goes_on = is_continued(lines[next++])) {
      setting.append(orders ? disabled : "").append(lines[next]);
    }
    if (key == "resources") add_go_resource(setting);
    result += setting;
  }
  return result;
}

std::string remove_our_edits(std::string_view text) {
  std::string result;
  bool in_block = false;
  for (std::string_view line : lines_of(text)) {
    if (line.starts_with(block_start) || line.starts_with(block_end)) {
      in_block = line.starts_with(block_start);
      continue;
    }
    // What the site has put among our lines stays.
    if (in_block && is_our_line(line)) continue;
    if (line.starts_with(disabled)) line.remove_prefix(disabled.size());
    result += line;
  }
  boost::erase_all(result, listed_resource());
  return result;
}

std::string changed_lines(std::string_view before, std::string_view after) {
  std::string changes;
  const auto list = [&changes](std::string_view sign, std::string_view text,
                               std::string_view other) {
    const std::vector<std::string_view> others = lines_of(other);
    std::multiset<std::string_view> unmatched(others.begin(), others.end());
    for (const std::string_view line : lines_of(text)) {
      if (const auto match = unmatched.find(line); match != unmatched.end()) {
        unmatched.erase(match);
      } else if (!line.starts_with(disabled)) {
        std::string shown(ascii::trim(line));
        std::ranges::replace(shown, '\t', ' ');
        changes += fmt::format("\n{} {}", sign, shown);
      }
    }
  };
  list("-", before, after);
  list("+", after, before);
  return changes;
}

}  // namespace runorder::harness::pbs_install
