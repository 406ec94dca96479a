#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace runorder::formula {

struct Token {
  enum class Kind : std::uint8_t { number, name, symbol, end };  // keywords count as symbols

  Kind kind = Kind::end;
  std::string_view text;
  std::size_t offset = 0;
  double value = 0;
};

// The last token is the end. Throws FormulaError.
std::vector<Token> split_into_tokens(std::string_view text);

[[noreturn]] void fail_at(const Token& token, const std::string& cause, std::string_view remedy);

}  // namespace runorder::formula
