#include "hooks/harness/slurm/client_replies.h"

#include <unistd.h>

#include <ctime>
#include <random>
#include <stdexcept>

#include "hooks/harness/frame/program.h"
#include "hooks/harness/slurm/slurm_text.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

constexpr std::array<const char*, static_cast<std::size_t>(JobField::count)> squeue_names{
    "JobArrayID", "ArrayJobID", "Partition",     "StateCompact", "Reason",        "UserName",
    "GroupName",  "Account",    "QOS",           "Nice",         "PriorityLong",  "NumNodes",
    "NodeList",   "tres-alloc", "OverSubscribe", "TimeLimit",    "SubmitTime",    "EligibleTime",
    "StartTime",  "EndTime",    "Dependency",    "Reservation",  "system_comment"};

// People set variables that filter or reshape what the clients print.
std::string ask(std::vector<std::string> words) {
  std::vector<std::string> environment{"SLURM_TIME_FORMAT=%s", "LC_ALL=C"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("SQUEUE_") && !variable.starts_with("SCONTROL_") &&
        !variable.starts_with("SLURM_TIME_FORMAT=") && !variable.starts_with("LC_ALL=")) {
      environment.emplace_back(variable);
    }
  }
  return output_of(std::move(words), std::move(environment));
}

std::string ask_for_qos(std::string_view config) {
  if (!slurm_text::setting_of(config, "AccountingStorageType").ends_with("slurmdbd")) return {};
  try {
    return ask({"sacctmgr", "-nP", "show", "qos", "format=Name,Priority,UsageFactor"});
  } catch (const std::runtime_error& failure) {
    print_warning(std::string("QOS priorities count as 0: ") + failure.what());
    return {};
  }
}

}  // namespace

std::string ask_for_config() { return ask({"scontrol", "show", "config"}); }

std::string ask_for_shares() {
  return ask({"sshare", "--all", "--parsable2", "--format=Account,User,RawShares,RawUsage"});
}

ClientReplies ask_slurm() {
  ClientReplies replies{.now = std::time(nullptr), .config = ask_for_config()};
  replies.partitions = ask({"scontrol", "--all", "--oneliner", "show", "partition"});
  replies.nodes = ask({"scontrol", "--all", "--oneliner", "show", "node"});
  replies.qos = ask_for_qos(replies.config);

  // Users write some of the fields, so the separator is one that they cannot foresee.
  std::random_device random;
  replies.separator = "|" + std::to_string(random()) + "|";
  std::string format = "--Format=";
  // Slurm 26.05 moved exclusive use to a field of its own.
  const bool has_exclusive =
      slurm_text::leading_integer(slurm_text::setting_of(replies.config, "SLURM_VERSION")) >= 26;
  if (has_exclusive) replies.whole_nodes = "NODE";
  for (std::string_view name : squeue_names) {
    if (has_exclusive && name == "OverSubscribe") name = "Exclusive";
    format.append(format.ends_with('=') ? "" : ",").append(name).append(":" + replies.separator);
  }
  replies.jobs = ask(
      {"squeue", "--all", "--local", "--array", "--noheader", "--states=all", "--sort=i", format});
  return replies;
}

}  // namespace runorder::harness
