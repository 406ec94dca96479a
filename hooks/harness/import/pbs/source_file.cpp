#include "hooks/harness/import/pbs/source_file.h"

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "core/text/ascii.h"
#include "hooks/harness/frame/input.h"

namespace runorder::harness::pbs_import {
namespace {

constexpr std::size_t largest_file = 16 * mebibyte;
constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::size_t longest_quotation = 100;

std::string quotation(std::string_view line) {
  std::string text;
  for (const std::string& word : words_of(line)) {
    text += (text.empty() ? "" : " ") + word;
  }
  return text.size() <= longest_quotation ? text : text.substr(0, longest_quotation) + "...";
}

}  // namespace

bool is_comment(std::string_view line) { return ascii::trim(line).find_first_of("#*") == 0; }

bool is_skipped(std::string_view line) { return is_comment(line) || ascii::trim(line).empty(); }

std::vector<std::string> words_of(std::string_view text) {
  const boost::tokenizer<boost::char_separator<char>, std::string_view::const_iterator> words(
      text, boost::char_separator<char>(" \t"));
  return {words.begin(), words.end()};
}

SourceFile::SourceFile(std::string path, std::vector<std::string>& notes)
    : path_(std::move(path)), notes_(&notes) {
  // A file that cannot even be looked at is not absent: reading it gives the cause.
  std::error_code ignored;
  exists_ = std::filesystem::status(path_, ignored).type() != std::filesystem::file_type::not_found;
  if (exists_) {
    text_ = read_input(path_, largest_file);
  }
  refuse_nul_bytes(text_, path_);
  const std::size_t first_return = text_.find('\r');
  if (text_.find('\n') == std::string::npos && first_return != std::string::npos &&
      first_return + 1 < text_.size()) {
    note(0, "its lines end in carriage returns, so to PBS it is one line; imported as written");
    std::ranges::replace(text_, '\r', '\n');
  }
}

std::vector<Line> SourceFile::lines() const {
  std::vector<Line> lines;
  std::istringstream stream(text_);
  for (std::string text; std::getline(stream, text);) {
    text.erase(text.find_last_not_of('\r') + 1);
    lines.push_back({lines.size() + 1, text});
    if (text.find(no_break_space) != std::string::npos && !is_skipped(text)) {
      note(lines.back(), "has a no-break space, which is a letter to PBS and so to the import");
    }
  }
  return lines;
}

void SourceFile::note(std::size_t line, std::string_view remark) const {
  const std::string place = line == 0 ? path_ : path_ + ':' + std::to_string(line);
  notes_->push_back(place + ": " + std::string(remark));
}

void SourceFile::note(const Line& line, std::string_view remark) const {
  note(line.number, '`' + quotation(line.text) + "`: " + std::string(remark));
}

}  // namespace runorder::harness::pbs_import
