#include "hooks/harness/import/commands.h"

#include <cstdint>

#include "core/model/limits.h"
#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/import/aws/import_aws.h"
#include "hooks/harness/import/pbs/import_pbs.h"

namespace runorder::harness {
namespace {

void run_import_aws(const Arguments& arguments, std::ostream& out) {
  print_imported(import_aws(arguments.text("FILE")), load_library(arguments), out);
}

void run_import_pbs(const Arguments& arguments, std::ostream& out) {
  const PbsSite site{
      .folder = arguments.text("DIR"),
      .timezone = arguments.text("timezone"),
      .backfill_depth = arguments.integer("backfill-depth", 0, limits::backfill_depth),
      .job_sort_formula = arguments.text("formula"),
      .preempt_queue_prio = arguments.integer("preempt-queue-prio", INT32_MIN, INT32_MAX),
  };
  print_imported(import_pbs(site), load_library(arguments), out);
}

}  // namespace

Command import_aws_command() {
  return {
      .name = "import aws",
      .summary = "Print the configuration equal to AWS Batch scheduling policies in JSON",
      .example = "runorder import aws policy.json > runorder.conf",
      .options = {plugin_option()},
      .operands = {{"FILE"}},
      .run = run_import_aws,
  };
}

Command import_pbs_command() {
  return {
      .name = "import pbs",
      .summary = "Print the configuration equal to the files of a PBS sched_priv folder",
      .example = "runorder import pbs /var/spool/pbs/sched_priv --backfill-depth 5 > runorder.conf",
      .options = {{"timezone", "ZONE", "the scheduler's time zone (default: the machine's)"},
                  {"backfill-depth", "N", "the server's backfill_depth (default: unset, so 1)"},
                  {"formula", "FORMULA", "the server's job_sort_formula"},
                  {"preempt-queue-prio", "N", "the scheduler's preempt_queue_prio (default: 150)"},
                  plugin_option()},
      .operands = {{"DIR"}},
      .run = run_import_pbs,
  };
}

}  // namespace runorder::harness
