#include "core/text/printable.h"

#include <boost/locale/utf.hpp>

namespace runorder {
namespace {

namespace utf = boost::locale::utf;

// The length of the first character, or 0 if it must be escaped.
std::size_t printable_length(std::string_view text) {
  const char* end = text.data();
  const utf::code_point point = utf::utf_traits<char>::decode(end, text.data() + text.size());
  const bool is_control = point < 0x20 || (point >= 0x7f && point < 0xa0);
  const bool ends_line = point == 0x2028 || point == 0x2029;
  if (point == utf::illegal || point == utf::incomplete || is_control || ends_line) {
    return 0;
  }
  return static_cast<std::size_t>(end - text.data());
}

std::string escape_except(std::string_view text, std::string_view kept) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = kept.find(text.front()) != kept.npos ? 1 : printable_length(text);
    if (length > 0) {
      result += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      const auto byte = static_cast<unsigned char>(text.front());
      result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
      text.remove_prefix(1);
    }
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text) { return escape_except(text, ""); }

std::string printable_lines(std::string_view text) { return escape_except(text, "\n"); }

bool is_printable(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 0) {
      return false;
    }
    text.remove_prefix(length);
  }
  return true;
}

}  // namespace runorder
