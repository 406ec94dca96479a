#pragma once

#include <cstdint>
#include <vector>

#include "hooks/common/cycle_table.h"
#include "hooks/pbs/cluster/cluster.h"

namespace runorder::pbs {

// Arrays together take at most this many rows, and each at least one.
inline constexpr std::int64_t max_subjob_rows = 2'000'000;

enum class SubjobRows : std::uint8_t {
  all,
  enough_to_fill_the_pool,  // and one more, which is all that a cycle can use
};

struct TranslationOptions {
  SubjobRows subjob_rows = SubjobRows::all;
  // Whether the site checks Account_Name and project, which PBS lets a job's owner choose freely.
  bool trust_accounts = false;
};

// Fills an empty table from a cluster, and returns the job that each row stands for. An array has
// a row for each queued subjob. Queues of other schedulers are left out, with their jobs and nodes.
std::vector<const Job*> translate(const Cluster& cluster, const TranslationOptions& options,
                                  host::CycleTable& table);

// PBS names these after their reservation, and runs their jobs whatever their rank.
bool is_reservation_queue(std::string_view name);

}  // namespace runorder::pbs
