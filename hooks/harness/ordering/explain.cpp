#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "hooks/harness/frame/input.h"
#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/ordering/commands.h"
#include "hooks/harness/ordering/cycle_report.h"
#include "hooks/harness/text/json_writer.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

// A requeued job is asked about as it is now, not as one of its finished runs.
std::optional<std::uint32_t> find_job(const CycleReport& report, const std::string& id) {
  const Snapshot& snapshot = report.snapshot();
  std::optional<std::uint32_t> found;
  for (std::uint32_t row = 0; row < snapshot.jobs.size(); ++row) {
    if (!report.stands_for_job(row) || id != snapshot.job_id(row)) continue;
    found = row;
    if (snapshot.jobs[row].state != RUNORDER_JOB_FINISHED) break;
  }
  return found;
}

// People type 1234 for PBS's 1234.server, or for a task of the array 1234.
std::string hint_for(const Snapshot& snapshot, const std::string& id) {
  for (std::uint32_t row = 0; row < snapshot.jobs.size(); ++row) {
    const std::string_view other = snapshot.job_id(row);
    if (other.substr(0, other.find_first_of("._[+")) == id) {
      return fmt::format("; did you mean \"{}\"?", other);
    }
  }
  return "";
}

void explain(const Arguments& arguments, std::ostream& out) {
  host::Instance instance = open_instance(arguments, RUNORDER_OPEN_READ_ONLY);
  const CycleReport report(arguments, instance);
  const std::string id = arguments.text("JOB");
  const std::optional<std::uint32_t> row = find_job(report, id);
  if (!row) {
    throw std::runtime_error(fmt::format("{}: there is no job \"{}\"{}",
                                         input_name(arguments.text("SNAPSHOT")), id,
                                         hint_for(report.snapshot(), id)));
  }
  std::string explanation(instance.explain_job(*row));
  if (explanation.ends_with('\n')) explanation.pop_back();
  if (!arguments.has("json")) {
    out << printable_lines(explanation) << '\n';
    return;
  }
  const auto place = std::ranges::find(report.order(), *row);
  JsonWriter json(out);
  json.begin_object().field("id", id).key("position");
  if (place == report.order().end()) {
    json.null();
  } else {
    json.value(place - report.order().begin() + 1);
  }
  json.field("reason", report.reason(*row)).field("message", report.message(*row));
  json.field("explanation", explanation).end_object();
}

}  // namespace

Command explain_command() {
  return {
      .name = "explain",
      .summary = "Say why a job stands where it does, and what would move it",
      .example = "runorder explain --config site.conf snapshot.json J7",
      .options = {config_option(), state_option(), rank_option(), json_option(), plugin_option()},
      .operands = {{"SNAPSHOT"}, {"JOB"}},
      .run = explain,
  };
}

}  // namespace runorder::harness
