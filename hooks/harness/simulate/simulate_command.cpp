#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/simulate/commands.h"
#include "hooks/harness/simulate/progress.h"
#include "hooks/harness/simulate/report/writers.h"
#include "hooks/harness/simulate/trace/fields.h"
#include "hooks/harness/simulate/trace/read_trace.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness::simulate {
namespace {

namespace fs = std::filesystem;

// The file's name without its ending, unless another configuration has that too.
std::string config_name(const std::vector<std::string>& paths, const std::string& path) {
  const fs::path stem = fs::path(path).stem();
  const auto has_stem = [&](const std::string& other) { return fs::path(other).stem() == stem; };
  return std::ranges::count_if(paths, has_stem) == 1 ? stem.string() : path;
}

// One for each configuration: jobs.csv, jobs.2.csv, jobs.3.csv.
std::vector<std::string> schedule_paths(const Arguments& arguments) {
  if (!arguments.has("schedule")) return {};
  std::vector<std::string> paths{arguments.text("schedule")};
  const fs::path first = paths.front();
  while (paths.size() < arguments.all("config").size()) {
    paths.push_back(fs::path(first).replace_extension(std::to_string(paths.size() + 1) +
                                                      first.extension().string()));
  }
  return paths;
}

[[noreturn]] void fail_to_write(const std::string& path) {
  throw std::runtime_error(path + ": cannot be written: " + std::generic_category().message(errno));
}

// Before the replay, which may be long. An earlier result stays whole until there is a new one.
void check_outputs(const Arguments& arguments) {
  std::vector<std::string> taken = arguments.all("config");
  taken.push_back(arguments.text("TRACE"));
  std::vector<std::string> outputs = schedule_paths(arguments);
  if (arguments.has("report")) outputs.push_back(arguments.text("report"));
  for (const std::string& path : outputs) {
    if (path == "-") throw UsageError("--schedule and --report each take the name of a file");
    for (const std::string& other : taken) {
      if (std::error_code absent;
          fs::is_regular_file(path, absent) && fs::equivalent(path, other, absent)) {
        throw UsageError("writing " + path + " would overwrite " + other + "; name another file");
      }
    }
    if (!fs::is_fifo(path) && !std::ofstream(path, std::ios::app)) fail_to_write(path);
    taken.push_back(path);
  }
}

void write_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream file(path);
  write(file);
  file.close();
  if (!file) fail_to_write(path);
}

std::map<std::string, std::int32_t> queue_priorities(const Arguments& arguments,
                                                     const Trace& trace) {
  std::map<std::string, std::int32_t> priorities;
  for (const std::string& pair : arguments.all("queue-priority")) {
    const std::size_t equals = pair.rfind('=');
    const auto priority = parse_number(std::string_view(pair).substr(equals + 1));
    if (equals == std::string::npos || !priority || !std::in_range<std::int32_t>(*priority)) {
      throw UsageError("--queue-priority takes a queue and a number, such as short=100");
    }
    const std::string queue = pair.substr(0, equals);
    if (std::ranges::find(trace.queues, queue) == trace.queues.end()) {
      throw std::runtime_error(trace.name + ": has no queue \"" + queue + "\"");
    }
    priorities[queue] = static_cast<std::int32_t>(*priority);
  }
  return priorities;
}

Trace load_trace(const Arguments& arguments) {
  TraceOptions options{.ncpus = arguments.integer("cpus", 1, most_cpus)};
  if (arguments.has("timezone")) options.timezone = arguments.text("timezone");
  Trace trace = read_trace(arguments.text("TRACE"), options);
  // A configuration that names no zone takes the machine's: here, that of the trace's machine.
  if (!trace.timezone.empty()) setenv("TZ", trace.timezone.c_str(), 1);
  return trace;
}

void note_mismatches(const std::string& name, const Settings& settings, const Grouping& shares,
                     Trace& trace) {
  if (!settings.timezone.empty() && !trace.timezone.empty() &&
      settings.timezone != trace.timezone) {
    trace.notes.push_back(fmt::format("{} keeps its own time zone, {}; the trace's is {}.", name,
                                      settings.timezone, trace.timezone));
  }
  if (settings.policy && shares.names == std::vector<std::string>{"default"}) {
    trace.notes.push_back(
        fmt::format("{} shares by {}, which the trace does not give: all jobs are in one share. "
                    "Try it with share_by = \"user\".",
                    name, shares.by));
  }
}

void replay_all(const Arguments& arguments, Report& report) {
  const std::vector<std::string> paths = arguments.all("config");
  ReplayOptions options{.queue_priorities = queue_priorities(arguments, report.trace)};
  // Every configuration is checked before the first replay.
  const host::Library library = load_library(arguments);
  std::deque<host::Instance> instances;
  std::vector<Settings> settings;
  for (const std::string& path : paths) {
    instances.emplace_back(
        library, instance_options(path, RUNORDER_OPEN_READ_ONLY | RUNORDER_OPEN_NO_STATE));
    settings.push_back(read_settings(instances.back()));
  }
  check_outputs(arguments);
  // A configuration with no policy is broken down like the first that has one.
  const auto with_policy =
      std::ranges::find_if(settings, [](const Settings& each) { return each.policy.has_value(); });
  const Settings::Policy usual = (with_policy == settings.end() ? settings.front() : *with_policy)
                                     .policy.value_or(Settings::Policy{"", "user"});

  for (std::size_t index = 0; index < paths.size(); ++index, instances.pop_front()) {
    const std::string name = config_name(paths, paths[index]);
    const Grouping shares =
        group_jobs(report.trace, settings[index].policy.value_or(usual).share_by);
    note_mismatches(name, settings[index], shares, report.trace);
    Progress progress(name, report.trace.jobs.size());
    options.progress = [&](std::size_t started) { progress.update(started); };
    report.outcomes.push_back(
        {name, paths[index], settings[index],
         replay(report.trace, instances.front(), settings[index], shares, options)});
    measure(report.trace, shares, report.outcomes.back());
  }
}

void print_timing(const Report& report, std::chrono::duration<double> elapsed) {
  for (const Outcome& outcome : report.outcomes) {
    print_diagnostic(fmt::format("{}: {} cycles, {:.3f} s in the library", outcome.name,
                                 outcome.replay.cycles, outcome.replay.library_time.count()));
    elapsed -= outcome.replay.library_time;
  }
  print_diagnostic(fmt::format("{:.3f} s in the simulator", elapsed.count()));
}

void run(const Arguments& arguments, std::ostream& out) {
  const auto began = std::chrono::steady_clock::now();
  Report report{load_trace(arguments)};
  replay_all(arguments, report);

  const std::vector<std::string> schedules = schedule_paths(arguments);
  for (std::size_t index = 0; index < schedules.size(); ++index) {
    const Outcome& outcome = report.outcomes[index];
    write_file(schedules[index],
               [&](std::ostream& file) { write_schedule(report.trace, outcome.replay, file); });
    if (schedules.size() > 1) print_diagnostic(outcome.name + "'s schedule: " + schedules[index]);
  }
  if (arguments.has("report")) {
    write_file(arguments.text("report"), [&](std::ostream& file) { write_html(report, file); });
  }
  if (arguments.has("json")) {
    write_json(report, out);
  } else {
    write_text(report, out);
  }
  if (arguments.has("timing")) print_timing(report, std::chrono::steady_clock::now() - began);
}

}  // namespace
}  // namespace runorder::harness::simulate

namespace runorder::harness {

Command simulate_command() {
  return {
      .name = "simulate",
      .summary = "Replay an SWF trace, a PBS accounting log or sacct output under configurations",
      .example =
          "runorder simulate --config now.conf --config fair.conf --report out.html jobs.swf",
      .options = {{.name = "config",
                   .value_name = "FILE",
                   .help = "A configuration; give several to compare them",
                   .required = true,
                   .repeats = true},
                  {"cpus", "N", "The machine's CPUs, in place of the trace's number"},
                  {"timezone", "ZONE", "The trace's time zone, in place of its own"},
                  {.name = "queue-priority",
                   .value_name = "QUEUE=N",
                   .help = "A queue's priority, which is otherwise 0",
                   .repeats = true},
                  {"schedule", "CSV", "Write each job's start and end"},
                  {"report", "HTML", "Write a report with charts, as one page"},
                  {"timing", "", "Say how long the library and the simulator took"},
                  json_option(),
                  plugin_option()},
      .operands = {{"TRACE"}},
      .run = simulate::run,
  };
}

}  // namespace runorder::harness
