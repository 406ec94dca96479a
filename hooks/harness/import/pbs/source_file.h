#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace runorder::harness::pbs_import {

struct Line {
  std::size_t number = 0;  // from 1
  std::string text;        // without its line end
};

bool is_comment(std::string_view line);
// Whether PBS skips the line as blank or a comment.
bool is_skipped(std::string_view line);
// The words between spaces and tabs.
std::vector<std::string> words_of(std::string_view text);

// One file of sched_priv, and the way to say something about its lines.
class SourceFile {
 public:
  // An absent file is an empty one. `notes` must outlive this object.
  SourceFile(std::string path, std::vector<std::string>& notes);

  bool exists() const { return exists_; }
  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  std::vector<Line> lines() const;

  void note(std::size_t line, std::string_view remark) const;  // line 0: the whole file
  void note(const Line& line, std::string_view remark) const;  // quotes the line

 private:
  std::string path_;
  bool exists_ = false;
  std::string text_;
  std::vector<std::string>* notes_;
};

}  // namespace runorder::harness::pbs_import
