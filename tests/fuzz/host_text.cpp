// The readers of what Slurm and PBS print, and of the notes that we leave with them.
#include <array>
#include <cstdlib>
#include <string>

#include "hooks/harness/pbs/install/sched_config.h"
#include "hooks/harness/slurm/live_queue.h"
#include "hooks/harness/slurm/share_tree.h"
#include "hooks/pbs/cluster/indices.h"
#include "hooks/pbs/cluster/marks.h"
#include "hooks/pbs/cluster/run_limits.h"
#include "hooks/pbs/cycle/memory.h"
#include "hooks/pbs/server/pbs_conf.h"
#include "hooks/slurm/model/hold_note.h"
#include "tests/fuzz/target_support.h"
#include "tests/fuzz/targets.h"

namespace runorder::fuzz {
namespace {

constexpr std::int64_t fuzzed_now = 1'799'056'800;

void read_sshare(std::string_view text) {
  allowing_refusal([&] { open_config(harness::import_share_tree(text, "input", 86400).config); });
}

void read_client_replies(std::string_view text) {
  const harness::ClientReplies replies{.now = fuzzed_now,
                                       .config = std::string(take_part(text)),
                                       .partitions = std::string(take_part(text)),
                                       .nodes = std::string(take_part(text)),
                                       .qos = std::string(take_part(text)),
                                       .jobs = std::string(text),
                                       .separator = "|"};
  allowing_refusal([&] {
    harness::Snapshot table;
    harness::read_live_queue(replies, {.strict_ordering = RUNORDER_UNSET},
                             harness::Accounts::as_the_plugin_sees_them, table);
    harness::reason_in_slurm(replies, "1");
  });
}

void renew_hold_note(std::string comment) {
  const std::optional<slurm::HoldNote> note = slurm::read_hold_note(comment);
  if (!note) return;
  const std::string others(slurm::without_hold_note(comment));
  if (!slurm::renew_in_place(comment.data(), *note, fuzzed_now)) return;
  const std::optional<slurm::HoldNote> renewed = slurm::read_hold_note(comment);
  require(renewed && renewed->lapses == fuzzed_now && renewed->own_begin == note->own_begin,
          "a renewed note has the new lapse and the user's begin time");
  require(slurm::without_hold_note(comment) == others, "renewing keeps what others wrote");
}

void edit_sched_config(std::string_view text) {
  using namespace harness::pbs_install;
  const std::string edited = add_our_edits(text, {.wrapper = "/opt/cycle"});
  changed_lines(text, edited);
  if (text.find("runorder") != std::string_view::npos) return;
  require(remove_our_edits(edited) == text, "uninstalling restores sched_config");
}

void read_attributes(std::string_view text) {
  const std::string indices(take_part(text));
  pbs::count_indices(indices);
  pbs::expand_indices(indices, 1000);
  const pbs::Record record{"1[]",
                           {{"max_run", "", std::string(take_part(text))},
                            {"max_run_res", "mem", std::string(take_part(text))},
                            {"max_run_subjobs", "", std::string(take_part(text))},
                            {"Resource_List", pbs::cap_resource, std::string(text)}}};
  std::vector<pbs::Attribute> writes;
  pbs::ArrayCap(record, 100).impose(3, true, writes);
  pbs::RunLimits({.server = record}).allow({.user = "alice"});
}

}  // namespace

void read_slurm_text(std::string_view bytes) {
  const std::string_view kind = take_part(bytes);
  if (kind == "sshare") read_sshare(bytes);
  if (kind == "replies") read_client_replies(bytes);
  if (kind == "comment") renew_hold_note(std::string(bytes));
}

void read_pbs_text(std::string_view bytes) {
  const std::string_view kind = take_part(bytes);
  if (kind == "sched_config") edit_sched_config(bytes);
  if (kind == "attributes") read_attributes(bytes);
  if (kind == "memory") pbs::load_memory(as_file("memory", bytes), fuzzed_now);
  if (kind == "pbs.conf") {
    setenv("PBS_CONF_FILE", as_file("pbs.conf", bytes).c_str(), 1);
    allowing_refusal(pbs::read_pbs_conf);
  }
}

}  // namespace runorder::fuzz
