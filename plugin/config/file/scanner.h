#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace runorder::config {

struct Token {
  enum class Kind : std::uint8_t { word, text, symbol, end };

  Kind kind = Kind::end;
  std::string_view spelling;  // a text has its quotes
  std::size_t line = 1;
};

// Splits a configuration into tokens, and refuses the comments and texts that would make libconfig
// lose settings in silence. Throws ConfigError.
class Scanner {
 public:
  Scanner(std::string_view text, std::string_view path);

  Token next();
  [[noreturn]] void fail(std::size_t line, const std::string& cause, std::string_view remedy) const;

 private:
  void advance(std::size_t bytes);
  void skip_space_and_comments();
  std::size_t block_comment_size() const;
  std::size_t text_size() const;

  std::string_view rest_;
  std::string_view path_;
  std::size_t line_ = 1;
};

}  // namespace runorder::config
