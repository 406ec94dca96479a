#include "plugin/config/file/safe_text.h"

#include <algorithm>
#include <vector>

#include "core/text/ascii.h"
#include "core/text/quote.h"
#include "plugin/config/file/scanner.h"
#include "plugin/config/reader_limits.h"

namespace runorder::config {
namespace {

bool is_boolean(std::string_view word) {
  const std::string lower = ascii::to_lower(word.substr(0, 6));
  return lower == "true" || lower == "false";
}

bool is_key(const Token& token) {
  return token.kind == Token::Kind::word && ascii::is_letter(token.spelling[0]) &&
         token.spelling.find_first_of("+.") == std::string_view::npos &&
         !is_boolean(token.spelling);
}

std::optional<std::string> safe_number(std::string_view word) {
  const std::string sign = word.starts_with('-') ? "-" : "";
  word.remove_prefix(ascii::is_one_of(word[0], "+-") ? 1 : 0);
  if (word.empty() || !(ascii::is_digit(word[0]) || word[0] == '.')) {
    return std::nullopt;
  }
  const bool is_hex = word.starts_with("0x") || word.starts_with("0X");
  if (!is_hex && word.find_first_of(".eE") != std::string_view::npos) {
    return ascii::parse<double>(word) ? std::optional{sign + std::string(word)} : std::nullopt;
  }
  word = word.substr(0, word.find_last_not_of('L') + 1);
  const auto size = ascii::parse<std::int64_t>(word.substr(is_hex ? 2 : 0), is_hex ? 16 : 10);
  return size && *size >= 0 ? std::optional{sign + std::to_string(*size) + "L"} : std::nullopt;
}

// NOLINTBEGIN(misc-no-recursion): value() bounds the depth.
class Rewriter {
 public:
  Rewriter(std::string_view text, std::string_view path)
      : scanner_(text, path), token_(scanner_.next()) {}

  SafeText rewrite() {
    settings();
    if (token_.kind != Token::Kind::end) {
      unexpected("a key");
    }
    return std::move(result_);
  }

 private:
  bool at(std::string_view symbols) const {
    return token_.kind == Token::Kind::symbol && ascii::is_one_of(token_.spelling[0], symbols);
  }

  void skip() { token_ = scanner_.next(); }

  // Punctuation stays on the line before, since libconfig dates a text by the token after it.
  void write_for_token(std::string_view spelling) {
    result_.text.append(token_.line - line_, '\n').append(spelling);
    line_ = token_.line;
    skip();
  }

  [[noreturn]] void unexpected(const std::string& wanted) const {
    scanner_.fail(token_.line,
                  token_.kind == Token::Kind::end ? "the file ends too soon"
                                                  : excerpt(token_.spelling) + " is out of place",
                  at("'") ? "put text in double quotes" : "expected " + wanted);
  }

  void settings() {
    std::vector<Token> keys;
    while (is_key(token_)) {
      const Token key = token_;
      check_new_key(key, keys);
      keys.push_back(key);
      write_for_token(key.spelling);
      if (!at("=:")) {
        scanner_.fail(key.line, excerpt(key.spelling) + " is not followed by =",
                      "write each setting as key = value;");
      }
      write_for_token("=");
      value(key);
      while (result_.text.back() == '"' && token_.kind == Token::Kind::text) {
        write_for_token(token_.spelling);
      }
      result_.text += ';';
      if (at(";,")) {
        skip();
      }
    }
  }

  void check_new_key(const Token& key, const std::vector<Token>& earlier) const {
    if (const auto twin = std::ranges::find(earlier, key.spelling, &Token::spelling);
        twin != earlier.end()) {
      scanner_.fail(key.line,
                    excerpt(key.spelling) + " is already set on line " + std::to_string(twin->line),
                    "keep one of the two");
    }
    if (earlier.size() == limits::keys_in_group) {
      scanner_.fail(key.line,
                    "a group has more than " + std::to_string(limits::keys_in_group) + " keys",
                    "write many entries as a list: ( { ... }, { ... } )");
    }
  }

  void value(const Token& key) {
    if (++result_.values > limits::config_values) {
      scanner_.fail(token_.line,
                    "the file has more than " + std::to_string(limits::config_values) + " values",
                    "list fewer entries");
    }
    if (token_.kind == Token::Kind::text) {
      write_for_token(token_.spelling);
    } else if (token_.kind == Token::Kind::word) {
      word(key);
    } else if (!at("{[(")) {
      unexpected("a value for " + excerpt(key.spelling));
    } else if (++depth_ > limits::config_nesting) {
      scanner_.fail(
          token_.line,
          "brackets are nested more than " + std::to_string(limits::config_nesting) + " deep",
          "check that each one is closed");
    } else {
      at("{") ? group() : list(key);
      --depth_;
    }
  }

  void word(const Token& key) {
    const std::string_view spelling = token_.spelling;
    if (const auto number = safe_number(spelling)) {
      write_for_token(*number);
    } else if (is_boolean(spelling)) {
      write_for_token(spelling);
    } else {
      scanner_.fail(
          token_.line, excerpt(spelling) + " is no value for " + excerpt(key.spelling),
          ascii::is_letter(spelling[0])
              ? "write true or false, a number, or text in double quotes"
              : "write a number of up to 18 digits without a unit, or text in double quotes");
    }
  }

  void group() {
    const std::size_t line = token_.line;
    write_for_token("{");
    settings();
    close("}", "a key", line);
    result_.text += '}';
  }

  // Texts are not joined here, as libconfig would: that hides a forgotten comma.
  void list(const Token& key) {
    const std::size_t line = token_.line;
    const std::string closer = at("[") ? "]" : ")";
    write_for_token("(");
    for (std::size_t entries = 0; !at(closer); ++entries) {
      // Refused here, before libconfig spends a gigabyte on it.
      if (entries == limits::list_entries) {
        scanner_.fail(
            line, excerpt(key.spelling) + " has more than " + std::to_string(entries) + " entries",
            "list fewer");
      }
      result_.text += entries == 0 ? "" : ",";
      value(key);
      if (!at(",")) {
        break;
      }
      skip();
    }
    close(closer, "a comma", line);
    result_.text += ')';
  }

  void close(const std::string& closer, std::string_view other, std::size_t opening_line) {
    if (!at(closer)) {
      unexpected(std::string(other) + ", or " + closer + " for the bracket on line " +
                 std::to_string(opening_line));
    }
    skip();
  }

  Scanner scanner_;
  Token token_;
  SafeText result_;
  std::size_t line_ = 1;  // of the result's end
  std::size_t depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

SafeText make_safe_text(std::string_view text, std::string_view path) {
  return Rewriter(text, path).rewrite();
}

}  // namespace runorder::config
