// Runs the target that RUNORDER_FUZZ_TARGET names.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

namespace runorder::fuzz {

const Target& chosen_target() {
  const char* name = std::getenv("RUNORDER_FUZZ_TARGET");
  const std::span<const Target> targets = all_targets();
  const auto found = std::ranges::find(targets, name == nullptr ? "" : name, &Target::name);
  require(found != targets.end(), "RUNORDER_FUZZ_TARGET names a folder of tests/fuzz/seeds");
  return *found;
}

}  // namespace runorder::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const runorder::fuzz::Target& target = runorder::fuzz::chosen_target();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
