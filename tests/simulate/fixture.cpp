#include "tests/simulate/fixture.h"

#include <fmt/core.h>

#include "tests/support/files.h"
#include "tests/support/library.h"

namespace runorder::harness::simulate {

std::string swf_text(std::int64_t ncpus, const std::vector<SwfJob>& jobs) {
  std::string text = fmt::format("; MaxProcs: {}\n", ncpus);
  int id = 0;
  for (const SwfJob& job : jobs) {
    text += fmt::format("{} {} -1 {} -1 -1 -1 {} {} -1 1 {} {} -1 {} -1 -1 -1\n", ++id, job.submit,
                        job.run, job.ncpus, job.walltime, job.user, job.user % 2, job.queue);
  }
  return text;
}

Trace trace_of(std::string_view text, const TraceOptions& options) {
  const test_support::TempFolder folder;
  return read_trace(folder.write("trace", text), options);
}

std::string shipped(const std::string& name) {
  return test_support::read_file(test_support::source_path("conf/" + name));
}

Outcome outcome_of(const Trace& trace, const std::string& config, const ReplayOptions& options) {
  host::Instance instance(test_support::load_library(), {.config_text = config});
  const Settings settings = read_settings(instance);
  const Grouping shares = group_jobs(trace, settings.policy ? settings.policy->share_by : "user");
  Outcome outcome{.settings = settings,
                  .replay = replay(trace, instance, settings, shares, options)};
  measure(trace, shares, outcome);
  return outcome;
}

}  // namespace runorder::harness::simulate
