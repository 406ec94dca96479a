#include "core/text/quote.h"

namespace runorder {

std::string quote(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || byte > '~') {
      result += {'\\', 'x', digits[byte / digits.size()], digits[byte % digits.size()]};
    } else if (letter == '"' || letter == '\\') {
      result += {'\\', letter};
    } else {
      result += letter;
    }
  }
  return result + '"';
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 160;
  return text.size() <= longest ? quote(text) : quote(text.substr(0, longest)) + "...";
}

}  // namespace runorder
