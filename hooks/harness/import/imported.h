#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "hooks/common/library.h"

namespace runorder::harness {

// What an importer makes of another scheduler's settings.
struct Imported {
  std::string source;              // the file or folder, as messages name it
  std::string config;              // the text of a configuration that needs no other file
  std::vector<std::string> notes;  // for stderr: what was dropped, misread or is not supported
};

// Loads the configuration through the library, which alone knows the limits of each option. Throws
// if it is refused.
void validate(const Imported& imported, const host::Library& library);

// Validates, then prints the notes to stderr and the configuration to `out`.
void print_imported(const Imported& imported, const host::Library& library, std::ostream& out);

}  // namespace runorder::harness
