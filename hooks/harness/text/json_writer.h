#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace runorder::harness {

// Streams one JSON document, which is written out in full when its outermost bracket closes. The
// two outer levels get a line for each member, and deeper ones stay on that line.
class JsonWriter {
 public:
  explicit JsonWriter(std::ostream& out) : out_(out) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& null() { return literal("null"); }
  // Bytes that are not UTF-8 become U+FFFD.
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) {
    return text != nullptr ? value(std::string_view(text)) : null();
  }
  JsonWriter& value(bool truth) { return literal(truth ? "true" : "false"); }
  // null, unless it is finite.
  JsonWriter& value(double number);
  JsonWriter& value(std::integral auto number) { return literal(std::to_string(number)); }
  template <typename Value>
  JsonWriter& value(const std::optional<Value>& maybe) {
    return maybe ? value(*maybe) : null();
  }

  template <typename Value>
  JsonWriter& field(std::string_view name, const Value& content) {
    return key(name).value(content);
  }

  // A number that is already in JSON's form.
  JsonWriter& literal(std::string_view text);

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  void separate();
  void break_line();
  void flush();

  std::ostream& out_;
  std::string buffer_;
  std::size_t depth_ = 0;
  bool is_first_ = true;
  bool follows_key_ = false;
};

}  // namespace runorder::harness
