#pragma once

#include "hooks/common/library.h"
#include "tests/support/files.h"

namespace runorder::test_support {

// The built library. The test's target must depend on the target `runorder`.
inline host::Library load_library() { return host::Library(build_path("lib/librunorder.so")); }

}  // namespace runorder::test_support
