#pragma once

#include <zlib.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace runorder::harness::simulate {

// The lines of a plain or gzipped file that are not blank, trimmed, one at a time.
class LineReader {
 public:
  static constexpr std::size_t longest_line_bytes = std::size_t{16} << 20U;

  // Stands at the first line. "-" is stdin.
  explicit LineReader(const std::string& path);

  bool at_end() const { return line_.empty(); }
  std::string_view line() const { return line_; }  // valid until advance()
  std::size_t number() const { return number_; }
  const std::string& name() const { return name_; }
  void advance();

  // Throws std::runtime_error, naming the file and the line.
  [[noreturn]] void fail(const std::string& message) const;

 private:
  bool read_more();

  std::string name_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  std::string buffer_;
  std::size_t unread_ = 0;  // where the next line starts in buffer_
  std::string_view line_;
  std::size_t number_ = 0;
};

}  // namespace runorder::harness::simulate
