#include "hooks/harness/slurm/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <ostream>
#include <span>

#include "hooks/harness/frame/input.h"
#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/slurm/live_queue.h"
#include "hooks/harness/slurm/share_tree.h"
#include "hooks/harness/slurm/slurm_text.h"
#include "hooks/harness/text/terminal.h"
#include "hooks/slurm/model/bands.h"
#include "hooks/slurm/model/file_names.h"

namespace runorder::harness {
namespace {

using slurm_text::setting_of;

ClientReplies ask_and_warn() {
  ClientReplies replies = ask_slurm();
  if (getuid() != 0 &&
      setting_of(replies.config, "PrivateData").find("jobs") != std::string::npos) {
    print_warning(
        "Slurm has PrivateData=jobs: unless you are an operator, others' jobs are missing");
  }
  return replies;
}

void snapshot_slurm(const Arguments& arguments, std::ostream& out) {
  Snapshot snapshot;
  read_live_queue(
      ask_and_warn(), {.strict_ordering = RUNORDER_UNSET},
      arguments.has("check-accounts") ? Accounts::as_the_plugin_sees_them : Accounts::vouched,
      snapshot);
  write_snapshot(snapshot, out);
}

void import_slurm(const Arguments& arguments, std::ostream& out) {
  std::string half_life = arguments.text("half-life");
  const std::string config = half_life.empty() ? ask_for_config() : "";
  if (half_life.empty()) half_life = setting_of(config, "PriorityDecayHalfLife");
  const std::optional<std::int64_t> seconds = slurm_text::seconds_of(half_life);
  if (!seconds) {
    throw UsageError(fmt::format(
        "the half-life \"{}\" is no duration; give --half-life as in slurm.conf, such as 7-0",
        half_life));
  }
  const std::string file = arguments.text("sshare");
  Imported imported = file.empty() ? import_share_tree(ask_for_shares(), "sshare", *seconds)
                                   : import_share_tree(read_input(file, 256 * mebibyte),
                                                       input_name(file), *seconds);
  const std::string_view reset = setting_of(config, "PriorityUsageResetPeriod");
  if (!reset.empty() && reset != "NONE") {
    imported.notes.push_back(fmt::format(
        "PriorityUsageResetPeriod={} is not carried over; run `runorder usage reset --all` then",
        reset));
  }
  print_imported(imported, load_library(arguments), out);
}

// The plugin's own files, unless others are named.
host::InstanceOptions live_options(const Arguments& arguments, std::string_view config) {
  std::filesystem::path rules = arguments.text("config");
  if (rules.empty()) {
    const char* own = std::getenv("SLURM_CONF");
    rules = own != nullptr ? own : setting_of(config, "SLURM_CONF");
    rules.replace_filename(slurm::rules_file);
    if (!std::filesystem::exists(rules)) {
      throw std::runtime_error(fmt::format(
          "there is no {}; copy the controller's there, or name the rules with --config",
          rules.string()));
    }
  }
  host::InstanceOptions options = instance_options(rules, RUNORDER_OPEN_READ_ONLY);
  options.state_path = arguments.text("state");
  const auto ledger =
      std::filesystem::path(setting_of(config, "StateSaveLocation")) / slurm::ledger_file;
  if (access(ledger.c_str(), R_OK) == 0) options.default_state_path = ledger;
  return options;
}

// Of an array, the first task that waits; of a job in several partitions, the best place.
std::uint32_t row_of(const Snapshot& snapshot, const runorder_result& result, std::string_view id) {
  id = id.substr(0, id.find("_["));  // squeue shows an array's waiting tasks as 7_[1-5]
  const auto is_meant = [&](std::uint32_t row) {
    const std::string_view other = snapshot.job_id(row);
    return other == id || other.substr(0, other.find_first_of("_+")) == id;
  };
  for (const std::span rows : {std::span(result.started, result.started_count),
                               std::span(result.order, result.order_count)}) {
    if (const auto found = std::ranges::find_if(rows, is_meant); found != rows.end()) return *found;
  }
  for (std::uint32_t row = 0; row < snapshot.jobs.size(); ++row) {
    if (is_meant(row)) return row;
  }
  throw std::runtime_error(fmt::format("Slurm's queue has no job \"{}\"", id));
}

void why(const Arguments& arguments, std::ostream& out) {
  const ClientReplies replies = ask_and_warn();
  host::Instance instance(load_library(arguments), live_options(arguments, replies.config));
  const runorder_rules rules = instance.get_rules(replies.now);
  Snapshot snapshot(instance);
  read_live_queue(replies, rules, Accounts::as_the_plugin_sees_them, snapshot);
  const runorder_result result = instance.run(snapshot.cycle(), RUNORDER_MODE_RANK);

  const std::uint32_t row = row_of(snapshot, result, arguments.text("JOB"));
  if (const auto priority = priority_set_in_slurm(replies, snapshot.job_id(row))) {
    out << fmt::format(
        "An administrator has set its priority to {}, which puts it {}.\nBy the rules alone:\n",
        *priority, slurm::is_a_promotion(*priority, rules) ? "first" : "last");
  }
  out << printable_lines(slurm_text::trim(instance.explain_job(row))) << '\n';
  if (const std::string reason = reason_in_slurm(replies, snapshot.job_id(row)); !reason.empty()) {
    out << "Its reason in Slurm: " << printable(reason) << '\n';
  }
  const std::span ranked(result.order, result.order_count);
  if (rules.fair_share != 0 && std::ranges::count(ranked, row) != 0 &&
      access(instance.state_path().c_str(), R_OK) != 0) {
    out << "Its place leaves out past usage, since there is no usage ledger that you can read.\n";
  }
}

}  // namespace

Command snapshot_slurm_command() {
  return {
      .name = "snapshot slurm",
      .summary = "Print a snapshot of the live Slurm queue",
      .example = "runorder snapshot slurm | runorder order --rank --config new.conf -",
      .options = {{"check-accounts", "",
                   "Without slurmdbd, mark the accounts as unvouched, as the plugin does"}},
      .run = snapshot_slurm,
  };
}

Command import_slurm_command() {
  return {
      .name = "import slurm",
      .summary = "Print a share tree with Slurm's accounts, users, usage and half-life",
      .example = "runorder import slurm > runorder.conf",
      .options = {{"sshare", "FILE", "The saved output of sshare --all --parsable2"},
                  {"half-life", "TIME", "As in slurm.conf (default: PriorityDecayHalfLife)"},
                  plugin_option()},
      .run = import_slurm,
  };
}

Command why_command() {
  return {
      .name = "why",
      .summary = "Say why a job in the live Slurm queue waits",
      .example = "runorder why 1234",
      .options = {{"config", "FILE", "The configuration (default: the one beside slurm.conf)"},
                  state_option(),
                  plugin_option()},
      .operands = {{"JOB"}},
      .run = why,
  };
}

}  // namespace runorder::harness
