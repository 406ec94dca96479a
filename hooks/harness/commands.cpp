#include "hooks/harness/commands.h"

namespace runorder::harness {

std::vector<Command> all_commands() {
  return {
      // Looking at a cycle and the rules.

      // Bringing rules from elsewhere.

      // Slurm.

      // OpenPBS.

      // The usage ledger.

      // Trying rules on a trace.
  };
}

}  // namespace runorder::harness
