#include "core/text/ascii.h"

#include <algorithm>

namespace runorder::ascii {

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    letter = is_upper(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return result;
}

std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> result;
  const auto* start = std::find_if_not(text.begin(), text.end(), is_space);
  while (start != text.end()) {
    const auto* end = std::find_if(start, text.end(), is_space);
    result.emplace_back(start, end);
    start = std::find_if_not(end, text.end(), is_space);
  }
  return result;
}

std::optional<std::vector<int>> match_digits(std::string_view text, std::string_view pattern) {
  const auto matches = [](char letter, char wanted) {
    return wanted == '#' ? is_digit(letter) : letter == wanted;
  };
  if (!std::equal(text.begin(), text.end(), pattern.begin(), pattern.end(), matches)) {
    return std::nullopt;
  }
  std::vector<int> values;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (pattern[at] != '#') {
      continue;
    }
    if (at == 0 || pattern[at - 1] != '#') {
      values.push_back(0);
    }
    values.back() = values.back() * 10 + (text[at] - '0');
  }
  return values;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

}  // namespace runorder::ascii
