#include "hooks/harness/text/json_writer.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

namespace runorder::harness {
namespace {

constexpr std::size_t levels_with_lines = 2;
constexpr std::size_t flush_bytes = std::size_t{1} << 16;

// With no early exit, so that the compiler can vectorise it.
bool needs_no_escape(std::string_view text) {
  unsigned char special = 0;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    special |= static_cast<unsigned char>(byte < 0x20 || byte > 0x7E);
    special |= static_cast<unsigned char>(byte == '"');
    special |= static_cast<unsigned char>(byte == '\\');
  }
  return special == 0;
}

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  buffer_ += ": ";
  follows_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  if (!needs_no_escape(text)) {
    // As ASCII, which leaves nothing that could steer a terminal.
    return literal(
        nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
  }
  separate();
  buffer_ += '"';
  buffer_ += text;
  buffer_ += '"';
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  return std::isfinite(number) ? literal(fmt::format("{}", number)) : null();
}

JsonWriter& JsonWriter::literal(std::string_view text) {
  separate();
  buffer_ += text;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  buffer_ += bracket;
  ++depth_;
  is_first_ = true;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  --depth_;
  if (!is_first_ && depth_ < levels_with_lines) break_line();
  buffer_ += bracket;
  is_first_ = false;
  if (depth_ == 0) {
    buffer_ += '\n';
    flush();
  }
  return *this;
}

void JsonWriter::separate() {
  if (std::exchange(follows_key_, false) || depth_ == 0) return;
  if (buffer_.size() >= flush_bytes) flush();
  if (!is_first_) buffer_ += ',';
  if (depth_ <= levels_with_lines) {
    break_line();
  } else if (!is_first_) {
    buffer_ += ' ';
  }
  is_first_ = false;
}

void JsonWriter::break_line() {
  buffer_ += '\n';
  buffer_.append(2 * depth_, ' ');
}

void JsonWriter::flush() {
  out_ << buffer_;
  buffer_.clear();
}

}  // namespace runorder::harness
