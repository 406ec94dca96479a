#pragma once

#include <string>

#include "hooks/harness/import/imported.h"

namespace runorder::harness {

// The configuration with the fair-share policies of a JSON file ("-" is stdin), the first of them
// turned on. Throws if the file holds none, or breaks a rule of AWS that is not also ours.
Imported import_aws(const std::string& path);

}  // namespace runorder::harness
