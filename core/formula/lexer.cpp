#include "core/formula/lexer.h"

#include <algorithm>
#include <array>

#include "core/formula/formula.h"
#include "core/text/ascii.h"
#include "core/text/quote.h"

namespace runorder::formula {
namespace {

constexpr std::array<std::string_view, 5> keywords{"and", "or", "not", "if", "else"};
// The last two are not Python's, and are read whole so that the parser can say so.
constexpr std::array<std::string_view, 10> pairs{
    "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};

bool is_name_letter(char letter) { return ascii::is_alphanumeric(letter) || letter == '_'; }

bool is_keyword(std::string_view word) {
  return std::ranges::find(keywords, word) != keywords.end();
}

std::string_view leading_name(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_name_letter)};
}

int base_of(std::string_view number) {
  const std::string prefix = ascii::to_lower(number.substr(0, 2));
  if (prefix == "0x") {
    return 16;
  }
  if (prefix == "0o") {
    return 8;
  }
  return prefix == "0b" ? 2 : 10;
}

// With whatever sticks to it, such as a unit, except a keyword: Python allows `1if x else 2`.
std::string_view leading_number(std::string_view text) {
  std::size_t end = 1;
  for (; end < text.size(); ++end) {
    const char letter = text[end];
    const bool signs_exponent = ascii::is_one_of(letter, "+-") &&
                                ascii::is_one_of(text[end - 1], "eE") && base_of(text) == 10;
    if (!(is_name_letter(letter) || letter == '.' || signs_exponent) ||
        (ascii::is_letter(letter) && !ascii::is_letter(text[end - 1]) &&
         is_keyword(leading_name(text.substr(end))))) {
      break;
    }
  }
  return text.substr(0, end);
}

double value_of(const Token& token) {
  std::string digits(token.text);
  std::erase(digits, '_');
  if (const int base = base_of(digits); base != 10) {
    if (const auto value = ascii::parse<std::uint64_t>(digits.substr(2), base)) {
      return static_cast<double>(*value);
    }
  } else if (const auto value = ascii::parse<double>(digits)) {
    if (*value != 0 && digits[0] == '0' && std::ranges::all_of(digits, ascii::is_digit)) {
      fail_at(token, excerpt(token.text) + " starts with a zero", "leave the zero out");
    }
    return *value;
  }
  fail_at(token, excerpt(token.text) + " is not a number in range",
          "write numbers without a unit: memory is in KiB and time in seconds");
}

Token leading_token(std::string_view rest, std::size_t offset) {
  if (ascii::is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && ascii::is_digit(rest[1]))) {
    Token token{Token::Kind::number, leading_number(rest), offset};
    token.value = value_of(token);
    return token;
  }
  if (const std::string_view name = leading_name(rest); !name.empty()) {
    return {is_keyword(name) ? Token::Kind::symbol : Token::Kind::name, name, offset};
  }
  const bool is_pair = std::ranges::find(pairs, rest.substr(0, 2)) != pairs.end();
  return {Token::Kind::symbol, rest.substr(0, is_pair ? 2 : 1), offset};
}

}  // namespace

std::vector<Token> split_into_tokens(std::string_view text) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < text.size();) {
    if (ascii::is_space(text[at])) {
      ++at;
    } else if (text[at] == '#') {
      at = text.find('\n', at);
    } else {
      tokens.push_back(leading_token(text.substr(at), at));
      at += tokens.back().text.size();
    }
  }
  tokens.push_back({Token::Kind::end, {}, text.size()});
  return tokens;
}

void fail_at(const Token& token, const std::string& cause, std::string_view remedy) {
  throw FormulaError("at character " + std::to_string(token.offset + 1) + ", " + cause + "; " +
                     std::string(remedy));
}

}  // namespace runorder::formula
