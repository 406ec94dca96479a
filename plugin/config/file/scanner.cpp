#include "plugin/config/file/scanner.h"

#include <algorithm>

#include "core/text/ascii.h"
#include "core/text/quote.h"
#include "core/text/utf8.h"
#include "plugin/config/config_error.h"

namespace runorder::config {
namespace {

bool is_word_letter(char letter) {
  return ascii::is_alphanumeric(letter) || letter == '_' || ascii::is_one_of(letter, "*+-.");
}

bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

}  // namespace

Scanner::Scanner(std::string_view text, std::string_view path)
    : rest_(ascii::without_byte_order_mark(text)), path_(path) {
  if (const std::size_t zero = rest_.find('\0'); zero != std::string_view::npos) {
    advance(zero);
    fail(line_, "the file has a NUL byte, as binary and UTF-16 files do", "save it as UTF-8 text");
  }
}

void Scanner::fail(std::size_t line, const std::string& cause, std::string_view remedy) const {
  throw ConfigError(place_in(path_, line) + cause + "; " + std::string(remedy));
}

void Scanner::advance(std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; ++at) {
    line_ += is_line_end(rest_[at]) && !rest_.substr(at).starts_with("\r\n") ? 1 : 0;
  }
  rest_.remove_prefix(bytes);
}

void Scanner::skip_space_and_comments() {
  while (!rest_.empty()) {
    if (ascii::is_space(rest_[0])) {
      advance(1);
    } else if (rest_[0] == '#' || rest_.starts_with("//")) {
      advance(std::ranges::find_if(rest_, is_line_end) - rest_.begin());
    } else if (rest_.starts_with("/*")) {
      advance(block_comment_size());
    } else {
      return;
    }
  }
}

std::size_t Scanner::block_comment_size() const {
  const std::size_t close = rest_.find("*/", 2);
  if (close == std::string_view::npos) {
    fail(line_, "this comment is never closed", "end it with */");
  }
  if (rest_.find("/*", 2) < close - 1) {
    fail(line_, "this comment is not closed before the next /*",
         "end it with */, or use # for each line");
  }
  return close + 2;
}

std::size_t Scanner::text_size() const {
  for (std::size_t at = 1; at < rest_.size() && !is_line_end(rest_[at]); ++at) {
    if (rest_[at] == '"') {
      if (!utf8::is_valid(rest_.substr(0, at))) {
        fail(line_, "this text is not UTF-8", "save the file as UTF-8");
      }
      return at + 1;
    }
    if (rest_[at] == '\\') {
      const std::string_view escape = rest_.substr(at + 1, 3);
      if (escape == "x00" || escape == "X00") {
        fail(line_, "text cannot hold \\x00", "remove it");
      }
      at += escape.starts_with('"') || escape.starts_with('\\') ? 1 : 0;
    }
  }
  fail(line_, "a quote is not closed on its line", "add the missing \", or remove the stray one");
}

Token Scanner::next() {
  skip_space_and_comments();
  Token token{Token::Kind::end, {}, line_};
  if (rest_.empty()) {
    return token;
  }
  std::size_t size = 1;
  if (is_word_letter(rest_[0])) {
    token.kind = Token::Kind::word;
    size = std::ranges::find_if_not(rest_, is_word_letter) - rest_.begin();
  } else if (rest_[0] == '"') {
    token.kind = Token::Kind::text;
    size = text_size();
  } else if (rest_.starts_with("@include")) {
    fail(line_, "@include is not supported", "put the settings in this file");
  } else if (static_cast<unsigned char>(rest_[0]) > '\x7f') {
    fail(line_,
         "a character that is not ASCII stands outside quotes, at " + quote(rest_.substr(0, 12)),
         "retype it: it may be a curly quote or a no-break space");
  } else {
    token.kind = Token::Kind::symbol;
  }
  token.spelling = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return token;
}

}  // namespace runorder::config
