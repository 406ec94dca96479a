#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hooks/harness/import/imported.h"

namespace runorder::harness {

// A tree policy with the accounts, users, shares and usage that `sshare --all --parsable2` lists.
// A half-life of 0 is no decay. Throws, naming the source and line, if the text is something else.
Imported import_share_tree(std::string_view sshare, const std::string& source,
                           std::int64_t half_life_seconds);

}  // namespace runorder::harness
