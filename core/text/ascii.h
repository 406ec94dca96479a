#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Unlike <cctype> and strtol, none of this depends on the host's locale.
namespace runorder::ascii {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
constexpr bool is_letter(char letter) {
  return is_upper(letter) || (letter >= 'a' && letter <= 'z');
}
constexpr bool is_alphanumeric(char letter) { return is_letter(letter) || is_digit(letter); }
constexpr bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
constexpr bool is_control(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
}
constexpr bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string to_lower(std::string_view text);
// The runs between white space.
std::vector<std::string_view> words(std::string_view text);
// If `text` has the shape of `pattern`, in which each run of '#' is that many digits: their values.
std::optional<std::vector<int>> match_digits(std::string_view text, std::string_view pattern);
std::string_view without_byte_order_mark(std::string_view text);

// Nothing unless the whole text is one number that fits. `base` is from_chars' last argument.
template <typename Number, typename... Base>
std::optional<Number> parse(std::string_view text, Base... base) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base...);
  return error == std::errc{} && stop == end ? std::optional{number} : std::nullopt;
}

}  // namespace runorder::ascii
