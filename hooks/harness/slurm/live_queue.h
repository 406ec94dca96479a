#pragma once

#include <runorder.h>

#include <cstdint>
#include <optional>

#include "hooks/harness/slurm/client_replies.h"
#include "hooks/harness/snapshot/snapshot.h"

namespace runorder::harness {

enum class Accounts : std::uint8_t { vouched, as_the_plugin_sees_them };

// Fills an empty snapshot with the table that the plugin would pass under these rules. Ids are
// squeue's, such as 12, 12_3 and 12+0. A job that the plugin holds back counts as queued.
void read_live_queue(const ClientReplies& replies, const runorder_rules& rules, Accounts accounts,
                     Snapshot& snapshot);

// Slurm's reason for a pending job, or that of the plugin's hold on it; else empty.
std::string reason_in_slurm(const ClientReplies& replies, std::string_view id);

// The priority of a pending job, if it is an administrator's and not the plugin's.
std::optional<std::uint32_t> priority_set_in_slurm(const ClientReplies& replies,
                                                   std::string_view id);

}  // namespace runorder::harness
