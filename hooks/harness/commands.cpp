#include "hooks/harness/commands.h"

#include "hooks/harness/import/commands.h"
#include "hooks/harness/ordering/commands.h"
#include "hooks/harness/pbs/commands.h"
#include "hooks/harness/simulate/commands.h"
#include "hooks/harness/slurm/commands.h"
#include "hooks/harness/usage/commands.h"

namespace runorder::harness {

std::vector<Command> all_commands() {
  return {
      // Looking at a cycle and the rules.
      order_command(),
      explain_command(),
      check_command(),
      shares_command(),
      bench_command(),

      // Bringing rules from elsewhere.
      import_aws_command(),
      import_pbs_command(),

      // Slurm.
      snapshot_slurm_command(),
      import_slurm_command(),
      why_command(),

      // OpenPBS.
      snapshot_pbs_command(),
      pbs_install_command(),
      pbs_uninstall_command(),

      // The usage ledger.
      usage_set_command(),
      usage_reset_command(),
      usage_export_command(),
      usage_import_command(),

      // Trying rules on a trace.
      simulate_command(),
      sample_trace_command(),
  };
}

}  // namespace runorder::harness
