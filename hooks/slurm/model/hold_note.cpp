#include "hooks/slurm/model/hold_note.h"

#include <charconv>

namespace runorder::slurm {
namespace {

constexpr std::string_view note_start = "runorder: ";
constexpr std::string_view before_lapse = " (held back until ";
constexpr std::string_view before_own_begin = ", own begin time ";

bool skip(std::string_view& text, std::string_view expected) {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(expected.size());
  return true;
}

bool take_number(std::string_view& text, std::int64_t& number) {
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return failure == std::errc{};
}

}  // namespace

std::optional<HoldNote> read_hold_note(std::string_view comment) {
  if (!skip(comment, note_start)) return std::nullopt;
  comment = comment.substr(0, comment.find('\n'));
  HoldNote note{.why = comment.substr(0, comment.find(' '))};
  comment.remove_prefix(note.why.size());
  if (skip(comment, before_lapse) && take_number(comment, note.lapses) &&
      skip(comment, before_own_begin) && take_number(comment, note.own_begin)) {
    return note;
  }
  return std::nullopt;
}

std::string_view without_hold_note(std::string_view comment) {
  if (!comment.starts_with(note_start)) return comment;
  const std::size_t line_end = comment.find('\n');
  return line_end == std::string_view::npos ? std::string_view{} : comment.substr(line_end + 1);
}

std::string with_hold_note(std::string_view comment, const HoldNote& note) {
  const std::string_view rest = without_hold_note(comment);
  std::string text;
  text.reserve(128 + rest.size());
  text.append(note_start).append(note.why);
  text.append(before_lapse).append(std::to_string(note.lapses));
  text.append(before_own_begin).append(std::to_string(note.own_begin)).append(")");
  if (!rest.empty()) text.append("\n").append(rest);
  return text;
}

bool renew_in_place(char* comment, const HoldNote& note, std::int64_t lapses) {
  constexpr std::int64_t digit_count = 10;
  const auto fills_the_room = [](std::int64_t time) {
    return time >= 1'000'000'000 && time < 10'000'000'000;
  };
  if (!fills_the_room(note.lapses) || !fills_the_room(lapses)) return false;
  char* digits = comment + note_start.size() + note.why.size() + before_lapse.size();
  if (digits[digit_count] != before_own_begin.front()) return false;  // somebody has added zeros
  std::to_chars(digits, digits + digit_count, lapses);
  return true;
}

}  // namespace runorder::slurm
