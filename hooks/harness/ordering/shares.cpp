#include <ctime>
#include <ostream>

#include "core/text/percent.h"
#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/ordering/commands.h"
#include "hooks/harness/ordering/cycle_report.h"
#include "hooks/harness/ordering/policies.h"
#include "hooks/harness/text/table.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

void write_share(const ListedPolicy& policy, const ListedShare& share, JsonWriter& json) {
  const runorder_share& figures = share.figures;
  json.begin_object().field("policy", policy.name).field("name", share.name);
  if (!share.parent.empty()) json.field("parent", share.parent);
  json.field("weight", figures.weight).field("target", figures.target);
  json.field("usage", figures.usage).field("score", figures.score);
  json.field("delivered", figures.delivered).field("history", figures.history);
  json.field("total", figures.total).field("running", figures.running);
  json.field("waiting_jobs", figures.waiting_jobs).field("active", figures.active != 0);
  json.field("listed", figures.listed != 0).end_object();
}

void print_json(const std::vector<ListedPolicy>& policies, std::int64_t now, std::ostream& out) {
  JsonWriter json(out);
  json.begin_object().field("now", now).key("policies").begin_array();
  for (const ListedPolicy& policy : policies) {
    write_settings(policy, json.begin_object());
    json.end_object();
  }
  json.end_array().key("shares").begin_array();
  for (const ListedPolicy& policy : policies) {
    for (const ListedShare& share : policy.shares) write_share(policy, share, json);
  }
  json.end_array().end_object();
}

void print_shares(const ListedPolicy& policy, std::ostream& out) {
  std::vector<Column> columns = {{"SHARE"}};
  for (const char* heading :
       {weight_heading(policy), "TARGET", "DELIVERED", "USAGE", "SCORE", "RUNNING", "WAITING"}) {
    columns.push_back({heading, Align::right});
  }
  Table table(columns);
  for (const ListedShare& share : policy.shares) {
    const runorder_share& figures = share.figures;
    const bool has_target = policy.is_tree || figures.active != 0;
    table.add({label_of(policy, share), figures.depth == 0 ? "" : show_number(figures.weight),
               has_target ? show_percent(figures.target) : "inactive",
               show_percent(figures.delivered), show_number(figures.usage),
               show_number(figures.score), show_number(figures.running),
               std::to_string(figures.waiting_jobs)});
  }
  out << heading_of(policy);
  if (table.empty()) {
    out << "It lists no shares, and none has jobs or usage.\n";
  } else {
    table.print(out);
  }
}

void shares(const Arguments& arguments, std::ostream& out) {
  host::Instance instance = open_instance(arguments, RUNORDER_OPEN_READ_ONLY);
  instance.save();  // writes nothing, but fails rather than show zeros for an unreadable ledger
  Snapshot snapshot;
  snapshot.now = std::time(nullptr);
  if (arguments.has("SNAPSHOT")) {
    snapshot = load_snapshot(arguments, instance);
    // A ranking takes nothing to have started, so the figures are those before this cycle.
    instance.run(snapshot.cycle(), RUNORDER_MODE_RANK);
  }
  const std::vector<ListedPolicy> policies = list_policies(instance, snapshot.now);
  if (!policies.empty() && !arguments.has("SNAPSHOT") && instance.state_path().empty()) {
    print_warning("no ledger is named, so all usage shows as 0; give --state, or a snapshot");
  }
  if (arguments.has("json")) {
    print_json(policies, snapshot.now, out);
    return;
  }
  for (const ListedPolicy& policy : policies) {
    print_shares(policy, out);
    out << '\n';
  }
  out << (policies.empty() ? "The configuration has no fair-share policy.\n"
                           : "The lowest score goes next. RUNNING is the charge of running jobs; "
                             "WAITING counts jobs.\n");
}

}  // namespace

Command shares_command() {
  return {
      .name = "shares",
      .summary = "Show each share's weight, target, usage and score",
      .example = "runorder shares --config site.conf --state usage.db snapshot.json",
      .options = {config_option(), state_option(), json_option(), plugin_option()},
      .operands = {{.name = "SNAPSHOT", .required = false}},
      .run = shares,
  };
}

}  // namespace runorder::harness
