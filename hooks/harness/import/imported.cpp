#include "hooks/harness/import/imported.h"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>
#include <ostream>
#include <sstream>
#include <stdexcept>

#include "hooks/common/instance.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

constexpr std::string_view config_name = "imported";

std::string line_of(const std::string& text, std::size_t number) {
  std::istringstream lines(text);
  std::string line;
  for (std::size_t count = 0; count < number; ++count) {
    std::getline(lines, line);
  }
  return boost::trim_copy_if(line, [](char letter) { return letter == ' ' || letter == ','; });
}

// The library says "imported:LINE: cause" of a text that the user never sees, so quote the line.
std::string refusal(const Imported& imported, std::string_view message) {
  const std::string prefix = fmt::format("{}:", config_name);
  if (message.starts_with(prefix)) {
    message.remove_prefix(prefix.size());
  }
  std::istringstream rest{std::string(message)};
  std::size_t line = 0;
  if (rest >> line) {
    message.remove_prefix(message.find(':') + 1);
  }
  const std::string place =
      line == 0 ? "" : fmt::format(" (in `{:.200}`)", line_of(imported.config, line));
  std::string cause = boost::trim_copy(std::string(message));
  constexpr std::string_view other_line = " on line ";
  if (const std::size_t start = cause.rfind(other_line); start != std::string::npos) {
    cause.erase(start, cause.find_first_not_of("0123456789", start + other_line.size()) - start);
  }
  return fmt::format("{}: {}{}", imported.source, cause, place);
}

}  // namespace

void validate(const Imported& imported, const host::Library& library) {
  try {
    const host::Instance instance(library,
                                  {.config_path = std::string(config_name),
                                   .config_text = imported.config,
                                   .flags = RUNORDER_OPEN_READ_ONLY | RUNORDER_OPEN_NO_STATE});
  } catch (const host::Error& error) {
    throw std::runtime_error(refusal(imported, error.what()));
  }
}

void print_imported(const Imported& imported, const host::Library& library, std::ostream& out) {
  validate(imported, library);
  for (const std::string& note : imported.notes) {
    print_warning(printable(note));
  }
  out << imported.config;
}

}  // namespace runorder::harness
