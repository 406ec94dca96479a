#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runorder::harness {

inline constexpr int exit_bad_input = 1;
inline constexpr int exit_bad_usage = 2;

// Ends the command with exit_bad_usage. Any other exception ends it with exit_bad_input.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  std::string name;        // without the dashes
  std::string value_name;  // such as "FILE"; empty for a flag
  std::string help;
  bool required = false;
  bool repeats = false;
};

struct Operand {
  std::string name;  // such as "SNAPSHOT"
  bool required = true;
  bool repeats = false;  // the last operand only
};

// What was typed, by the name of its Option or Operand.
class Arguments {
 public:
  void add(std::string name, std::string value);

  bool has(std::string_view name) const;
  // Empty if it was not given.
  std::string text(std::string_view name) const;
  std::vector<std::string> all(std::string_view name) const;
  // These throw UsageError for anything but a number from `min` to `max`.
  std::optional<std::int64_t> integer(std::string_view name, std::int64_t min,
                                      std::int64_t max) const;
  std::optional<double> number(std::string_view name, double min, double max) const;

 private:
  std::vector<std::pair<std::string, std::string>> values_;
};

struct Command {
  std::string name;     // one or two words: "order", "import aws"
  std::string summary;  // one line, with no full stop
  std::string example;  // a whole command line
  std::vector<Option> options;
  std::vector<Operand> operands;
  // Reports failure by throwing. A failed write to `out` throws too.
  std::function<void(const Arguments& arguments, std::ostream& out)> run;
};

}  // namespace runorder::harness
