#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/ordering/commands.h"
#include "hooks/harness/ordering/cycle_report.h"
#include "hooks/harness/ordering/periods.h"
#include "hooks/harness/text/json_writer.h"
#include "hooks/harness/text/table.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

// Jobs in their order lie all over the snapshot. Fetching a batch of ids before writing any lets
// the processor wait for many at once.
void write_ids(const Snapshot& snapshot, std::span<const std::uint32_t> rows, JsonWriter& json) {
  constexpr std::size_t batch = 32;
  json.begin_array();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t ahead = i; i % batch == 0 && ahead < std::min(i + batch, rows.size());
         ++ahead) {
      __builtin_prefetch(snapshot.job_id(rows[ahead]));
    }
    json.value(snapshot.job_id(rows[i]));
  }
  json.end_array();
}

void print_json(const CycleReport& report, std::ostream& out) {
  const Snapshot& snapshot = report.snapshot();
  JsonWriter json(out);
  json.begin_object().field("period", period_code(report.result().period));
  json.field("period_end", unless_never(report.result().period_end));
  write_ids(snapshot, report.order(), json.key("considered"));
  write_ids(snapshot, report.started(), json.key("started"));
  if (report.is_ranking()) {
    std::vector<std::uint32_t> held_back = report.waiting();
    std::erase_if(held_back, [&report](std::uint32_t row) { return !report.is_held_back(row); });
    write_ids(snapshot, held_back, json.key("hold_back"));
  }
  json.key("waiting").begin_object();
  for (const std::uint32_t row : report.waiting()) {
    json.key(snapshot.job_id(row)).begin_object().field("reason", report.reason(row));
    json.field("message", report.message(row)).end_object();
  }
  json.end_object().key("top_jobs").begin_array();
  for (const runorder_top_job& top : report.top_jobs()) {
    json.begin_object().field("id", snapshot.job_id(top.job));
    json.field("start", unless_never(top.start_time)).end_object();
  }
  json.end_array().end_object();
}

// Who a job belongs to: a column for each field that some job has.
struct Owner {
  const char* heading;
  runorder_name runorder_job::*field;
};

std::vector<Owner> owners_in(const Snapshot& snapshot) {
  std::vector<Owner> owners = {{"USER", &runorder_job::user},
                               {"GROUP", &runorder_job::group},
                               {"ACCOUNT", &runorder_job::account},
                               {"SHARE", &runorder_job::share}};
  std::erase_if(owners, [&snapshot](const Owner& owner) {
    return std::ranges::all_of(
        snapshot.jobs, [](runorder_name name) { return name == 0; }, owner.field);
  });
  return owners;
}

Table job_table(const CycleReport& report) {
  const Snapshot& snapshot = report.snapshot();
  const std::vector<Owner> owners = owners_in(snapshot);
  std::vector<Column> columns = {
      {report.is_ranking() ? "RANK" : "TURN", Align::right}, {"JOB"}, {"QUEUE"}};
  for (const Owner& owner : owners) columns.push_back({owner.heading});
  columns.insert(columns.end(), {{"CPUS", Align::right}, {"RESULT"}, {"WHY"}});

  Table table(columns);
  std::vector<bool> is_shown(snapshot.jobs.size());
  const auto show = [&](const std::string& place, std::uint32_t row) {
    const runorder_job& job = snapshot.jobs[row];
    std::vector<std::string> cells = {place, snapshot.job_id(row),
                                      std::string(snapshot.queue_of(row))};
    for (const Owner& owner : owners) cells.emplace_back(snapshot.text_of(job.*owner.field));
    cells.push_back(std::to_string(job.ncpus));
    const char* waits = report.is_held_back(row) ? "held back" : "waits";
    cells.emplace_back(report.starts(row) ? "starts" : waits);
    cells.emplace_back(report.starts(row) ? "" : report.message(row));
    table.add(cells);
    is_shown[row] = true;
  };
  std::size_t place = 0;
  for (const std::uint32_t row : report.order()) show(std::to_string(++place), row);
  for (const std::uint32_t row : report.waiting()) {
    if (!is_shown[row]) show("-", row);
  }
  return table;
}

void print_tables(const CycleReport& report, const SiteClock& clock, std::ostream& out) {
  const Snapshot& snapshot = report.snapshot();
  out << clock.describe(snapshot.now, report.result().period, report.result().period_end) << '\n'
      << fmt::format("Jobs: {} starting, {} waiting, {} already running.\n",
                     report.started().size(), report.waiting().size(),
                     std::ranges::count(snapshot.jobs, std::uint32_t{RUNORDER_JOB_RUNNING},
                                        &runorder_job::state));
  if (const Table jobs = job_table(report); !jobs.empty()) jobs.print(out << '\n');

  Table plan({{"TOP JOB"}, {"PLANNED START"}});
  for (const runorder_top_job& top : report.top_jobs()) {
    plan.add({snapshot.job_id(top.job), clock.show(top.start_time)});
  }
  if (!plan.empty()) plan.print(out << '\n');
}

void order(const Arguments& arguments, std::ostream& out) {
  const bool saves = arguments.has("state") && !arguments.has("dry-run");
  host::Instance instance = open_instance(arguments, saves ? 0 : RUNORDER_OPEN_READ_ONLY);
  const CycleReport report(arguments, instance);
  if (arguments.has("json")) {
    print_json(report, out);
  } else {
    print_tables(report, SiteClock(instance), out);
  }
  // Starts that nobody was told of must not be charged.
  out.flush();
  if (saves) instance.save();
}

}  // namespace

Command order_command() {
  return {
      .name = "order",
      .summary = "Show which jobs start, and why the others wait",
      .example = "runorder order --config site.conf snapshot.json",
      .options = {config_option(),
                  {"state", "DB",
                   "The usage ledger to read and update; without it nothing is written"},
                  {"dry-run", "", "Only read the ledger, as for one that a scheduler is using"},
                  rank_option(),
                  json_option(),
                  plugin_option()},
      .operands = {{"SNAPSHOT"}},
      .run = order,
  };
}

}  // namespace runorder::harness
