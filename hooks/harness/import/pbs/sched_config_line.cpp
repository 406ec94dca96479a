#include "hooks/harness/import/pbs/sched_config_line.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "core/text/ascii.h"

namespace runorder::harness::pbs_import {
namespace {

constexpr std::string_view white_space = " \t\n\r\f\v";
constexpr std::string_view digits = "0123456789";

struct Suffix {
  std::string_view lower;
  std::string_view upper;
  PerPeriod<bool> applies;
};

constexpr std::array suffixes{
    Suffix{"prime", "PRIME", {true, false}},
    Suffix{"non_prime", "NON_PRIME", {false, true}},
    Suffix{"all", "ALL", {true, true}},
    Suffix{"none", "NONE", {false, false}},
};

const Suffix* find_suffix(const std::optional<std::string>& word) {
  const auto* found = std::ranges::find_if(
      suffixes, [&](const Suffix& suffix) { return word == suffix.lower || word == suffix.upper; });
  return found == suffixes.end() ? nullptr : found;
}

// Takes a word or a quotation off the front, with the one character that ends it.
std::optional<std::string> take_word(std::string_view& rest, std::string_view separators) {
  rest.remove_prefix(std::min(rest.find_first_not_of(separators), rest.size()));
  if (rest.empty()) {
    return std::nullopt;
  }
  if (rest.front() == '"' || rest.front() == '\'') {
    separators = rest.substr(0, 1);
    rest.remove_prefix(1);
  }
  std::string word(rest.substr(0, rest.find_first_of(separators)));
  rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  return word;
}

SchedConfigLine split(Line line) {
  // A quotation that is not closed takes the line end with it.
  const std::string text = line.text + '\n';
  std::string_view rest = text;
  SchedConfigLine words{.source = std::move(line)};
  words.name = take_word(rest, std::string(white_space) + ':').value_or("");
  words.value = take_word(rest, white_space);
  words.suffix = take_word(rest, white_space);
  words.surplus = take_word(rest, white_space);
  return words;
}

bool remove_continuation_mark(std::string& text) {
  const std::size_t last = text.find_last_not_of(white_space);
  if (last == std::string::npos || text[last] != '\\') {
    return false;
  }
  text.erase(last);
  return true;
}

// "30m" is 30 megabytes to PBS even where it wants a time, and comes to that many kilobytes.
std::optional<double> size_in_kilobytes(double amount, const std::string& unit) {
  constexpr double kilo = 1024;
  constexpr double word_bytes = 8;
  if (unit == "b" || unit == "w") {
    return std::ceil(amount / kilo) * (unit == "w" ? word_bytes : 1);
  }
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  const std::string rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "w")) {
    return std::nullopt;
  }
  return amount * std::pow(kilo, power) * (rest == "w" ? word_bytes : 1);
}

std::optional<double> clock_in_seconds(const std::string& text) {
  if (std::ranges::count(text, ':') > 2) {
    return std::nullopt;
  }
  char* end = nullptr;
  double seconds = std::strtod(text.c_str(), &end);
  while (*end == ':') {
    seconds = seconds * 60 + std::strtod(end + 1, &end);
  }
  return seconds;
}

}  // namespace

bool SchedConfigLine::has_bad_suffix() const { return suffix && find_suffix(suffix) == nullptr; }

bool SchedConfigLine::applies_in(Period period) const {
  const Suffix* known = find_suffix(suffix);
  return known == nullptr || known->applies[period];
}

std::int64_t SchedConfigLine::number() const {
  if (boost::iequals(*value, "true")) {
    return 1;
  }
  if (boost::iequals(*value, "false")) {
    return 0;
  }
  return value->find_first_of(digits) == 0 ? std::strtoll(value->c_str(), nullptr, 10) : -1;
}

bool SchedConfigLine::is_whole_number() const {
  return !value->empty() && value->find_first_not_of(digits) == std::string::npos;
}

std::optional<double> SchedConfigLine::seconds() const {
  if (boost::iequals(*value, "true") || boost::iequals(*value, "false")) {
    return static_cast<double>(number());
  }
  const std::size_t end = value->find_first_not_of("0123456789:", value->starts_with('+') ? 1 : 0);
  if (end == std::string::npos) {
    return clock_in_seconds(*value);
  }
  if ((*value)[end] == '.' && value->find_first_not_of(digits, end + 1) == std::string::npos) {
    return clock_in_seconds(*value);
  }
  if (value->find(':') != std::string::npos) {
    return std::nullopt;
  }
  return size_in_kilobytes(std::strtod(value->c_str(), nullptr),
                           ascii::to_lower(value->substr(end)));
}

std::vector<SchedConfigLine> read_sched_config_lines(const SourceFile& file) {
  std::vector<Line> joined;
  bool continues = false;
  for (Line& line : file.lines()) {
    if (!continues) {
      joined.push_back({line.number, ""});
    }
    std::string& text = joined.back().text;
    if (continues && !is_skipped(line.text) && is_comment(text)) {
      file.note(line, "dropped, as in PBS: the comment above it ends in a backslash");
    }
    continues = remove_continuation_mark(line.text);
    text += line.text;
  }
  std::vector<SchedConfigLine> lines;
  for (Line& line : joined) {
    if (!is_skipped(line.text)) {
      lines.push_back(split(std::move(line)));
    }
  }
  return lines;
}

}  // namespace runorder::harness::pbs_import
