#pragma once

#include "core/config/config.h"
#include "plugin/ledger/contents.h"

namespace runorder {

// Joins two histories that both grew from `base`. Two processes on one ledger watch the same jobs,
// so charges are never added up: each share keeps the record that was charged more. An
// administrator's change wins, and what the other side charged since is put on top of it.
Contents merge(const SavedState& base, const Contents& ours, const Contents& theirs,
               const Config& config);

// `history`, plus what was charged between the states `from` and `until`, which begin where it
// ends.
PolicyUsage extend(PolicyUsage history, const PolicyUsage& from, const PolicyUsage& until,
                   const Config& config);

}  // namespace runorder
