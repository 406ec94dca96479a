#include "hooks/harness/import/imported.h"

#include <fmt/core.h>

#include <ostream>
#include <stdexcept>

#include "core/text/ascii.h"
#include "core/text/lines.h"
#include "hooks/common/instance.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

constexpr std::string_view config_name = "imported";

std::string_view line_of(std::string_view text, std::size_t number) {
  while (--number > 0) take_line(text);
  const std::string_view line = ascii::trim(take_line(text));
  return line.substr(0, line.find_last_not_of(',') + 1);
}

// The library says "imported:LINE: cause" of a text that the user never sees, so quote the line.
std::string refusal(const Imported& imported, std::string_view message) {
  const std::string prefix = fmt::format("{}:", config_name);
  if (message.starts_with(prefix)) {
    message.remove_prefix(prefix.size());
  }
  const std::size_t colon = message.find(':');
  const std::size_t line = ascii::parse<std::size_t>(message.substr(0, colon)).value_or(0);
  if (line != 0) {
    message.remove_prefix(colon + 1);
  }
  const std::string place =
      line == 0 ? "" : fmt::format(" (in `{:.200}`)", line_of(imported.config, line));
  std::string cause(ascii::trim(message));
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
