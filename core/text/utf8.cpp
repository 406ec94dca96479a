#include "core/text/utf8.h"

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace runorder::utf8 {

namespace utf = boost::locale::utf;

bool is_valid(std::string_view text) {
  for (const char* at = text.begin(); at != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) {
      return false;
    }
  }
  return true;
}

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text,
                               [](char byte) { return utf::utf_traits<char>::is_lead(byte); });
}

}  // namespace runorder::utf8
