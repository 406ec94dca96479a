#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugin/config/file/spelling.h"

namespace libconfig {
class Setting;
}

namespace runorder::config {

// One value of a Document, which must outlive it, as must the views that it gives. Each getter
// throws a ConfigError for the value's line unless the type and the range are right.
class Value {
 public:
  Value(const libconfig::Setting& setting, const std::string& path)
      : setting_(&setting), path_(&path) {}

  bool is_group() const;
  bool is_text() const;
  std::string_view key() const;  // empty for an entry of a list
  std::size_t line() const;
  std::string place() const;    // "file:line: "
  std::string written() const;  // on one line, in the file's syntax

  bool boolean() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  double number(double least, double most) const;
  std::string_view text() const;
  // Text of 1 to `most_bytes` bytes, with no control character and no space at either end.
  std::string_view name(std::size_t most_bytes) const;
  std::size_t choice(Choices choices) const;
  // Any other value counts as a list of one.
  std::vector<Value> list(std::size_t most_entries) const;
  Value entry(std::size_t index) const;  // of that list
  std::vector<Value> members() const;
  std::optional<Value> find(std::string_view key) const;
  Value at(std::string_view key) const;

  // "<place><cause>; <remedy>"
  [[noreturn]] void fail(const std::string& cause, std::string_view remedy) const;
  // "<place><key> is <value>; <remedy>"
  [[noreturn]] void refuse(std::string_view remedy) const;

 private:
  std::vector<Value> children() const;
  std::string label() const;

  const libconfig::Setting* setting_;
  const std::string* path_;
};

// The shortest text that reads back the same, without an exponent if it is of ordinary size.
std::string number_text(double number);

}  // namespace runorder::config
