#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <unordered_set>
#include <utility>

#include "core/text/ascii.h"
#include "core/text/lines.h"
#include "hooks/harness/frame/input.h"
#include "hooks/harness/usage/usage_file.h"

namespace runorder::harness {
namespace {

constexpr std::size_t none = std::string_view::npos;

// One line, in which labels are found in any letter case.
class Line {
 public:
  explicit Line(std::string_view text) : text_(ascii::trim(text)), lower_(ascii::to_lower(text_)) {}

  bool is_blank() const { return text_.empty() || text_.starts_with('#'); }
  std::string_view text() const { return text_; }
  // What follows "label:" at the line's start.
  std::optional<std::string_view> value_of(std::string_view label) const {
    if (!lower_.starts_with(label)) return std::nullopt;
    const std::string_view rest = ascii::trim(text_.substr(label.size()));
    return rest.starts_with(':') ? std::optional(ascii::trim(rest.substr(1))) : std::nullopt;
  }
  // A name may hold colons and labels, so these search from the end.
  std::size_t find(std::string_view label, std::size_t before = none) const {
    return lower_.rfind(label, before);
  }
  std::string_view between(std::size_t label, std::size_t next_label) const {
    const std::size_t start = text_.find(':', label) + 1;
    return ascii::trim(text_.substr(start, next_label - start));
  }

 private:
  std::string_view text_;
  std::string lower_;
};

class Reader {
 public:
  explicit Reader(const std::string& name) : name_(name) {}

  void read(const Line& line) {
    ++line_number_;
    if (line.is_blank() || read_row(line)) return;
    if (const auto units = line.value_of("fairshare usage units are in")) {
      file_.pbs_units = *units;
    } else if (const auto entity = line.value_of("fairshare entity")) {
      require_no_open_entity();
      entity_ = *entity;
      has_entities_ = true;
    } else if (const auto usage = line.value_of("usage"); usage && !entity_.empty()) {
      add(std::exchange(entity_, {}), ascii::trim(usage->substr(0, usage->find('('))), {});
    } else if (!has_entities_) {
      refuse(fmt::format("\"{}\" is no line of pbsfs with a usage", line.text().substr(0, 80)));
    }
  }

  UsageFile finish() {
    require_no_open_entity();
    if (rows_.empty()) refuse("it lists no usage");
    for (Row& row : rows_) {
      if (row.entry.share != "TREEROOT" && !parents_.contains(row.number)) {
        file_.entries.push_back(std::move(row.entry));
      }
    }
    return std::move(file_);
  }

 private:
  struct Row {
    UsageEntry entry;
    std::string number;
  };

  [[noreturn]] void refuse(const std::string& cause) const {
    throw std::runtime_error(fmt::format(
        "{}:{}: {}; give all that `pbsfs` prints with no options, or `runorder usage export`",
        name_, std::max<std::size_t>(line_number_, 1), cause));
  }

  void require_no_open_entity() const {
    if (!entity_.empty()) refuse(fmt::format("\"{}\" has no usage line", entity_));
  }

  // alice     : Grp: 100    cgrp: 101  Shares: 30     Usage: 7200   Perc: 40.909%
  bool read_row(const Line& line) {
    const std::size_t percent = line.find("perc:");
    const std::size_t usage = line.find("usage:", percent);
    const std::size_t shares = line.find("shares:", usage);
    const std::size_t number = line.find("cgrp:", shares);
    const std::size_t parent = line.find("grp:", number);
    if (percent == none || usage == none || shares == none || number == none || parent == none) {
      return false;
    }
    const std::string_view head = ascii::trim(line.text().substr(0, parent));
    if (head.size() < 2 || !head.ends_with(':')) return false;
    // -1 is the root's parent, and also the number of everyone whom PBS has filed under `unknown`.
    if (const std::string_view group = line.between(parent, number); group != "-1") {
      if (!group.empty()) parents_.emplace(group);
    }
    add(std::string(ascii::trim(head.substr(0, head.size() - 1))), line.between(usage, percent),
        line.between(number, shares));
    return true;
  }

  void add(std::string share, std::string_view usage, std::string_view number) {
    const double history = ascii::parse<double>(usage).value_or(-1);
    if (!(history >= 0 && history <= largest_usage)) {
      refuse(fmt::format(R"(the usage of "{}" is "{}", which is no number from 0 to {})", share,
                         usage.substr(0, 40), largest_usage));
    }
    // PBS shows 1 for no usage at all.
    rows_.push_back({{"", std::move(share), history > 1 ? history : 0}, std::string(number)});
  }

  const std::string& name_;
  std::size_t line_number_ = 0;
  UsageFile file_;
  std::vector<Row> rows_;
  std::unordered_set<std::string> parents_;
  std::string entity_;  // of `pbsfs -g`, until its usage has been read
  bool has_entities_ = false;
};

}  // namespace

UsageFile read_pbsfs(std::string_view text, const std::string& name) {
  refuse_nul_bytes(text, name);
  Reader reader(name);
  while (!text.empty()) reader.read(Line(take_line(text)));
  return reader.finish();
}

}  // namespace runorder::harness
