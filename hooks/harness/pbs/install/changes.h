#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "hooks/harness/frame/command.h"

namespace runorder::harness::pbs_install {

struct Change {
  std::string description;
  std::function<void()> apply;
};

using Changes = std::vector<Change>;

// --yes, --dry-run and --json.
std::vector<Option> confirmation_options();

// Shows the changes, and makes them in order if the user confirms. Throws if the user does not.
void confirm_and_apply(const Changes& changes, const Arguments& arguments, std::ostream& out);

}  // namespace runorder::harness::pbs_install
