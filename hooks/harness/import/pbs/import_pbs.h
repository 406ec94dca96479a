#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hooks/harness/import/imported.h"

namespace runorder::harness {

// Where a site's files are, and the settings that PBS keeps in its server (qmgr) instead.
struct PbsSite {
  std::string folder;        // sched_priv
  std::string sched_config;  // a file to read in place of the folder's, such as a saved copy
  std::string timezone;      // empty: the machine's
  std::optional<std::int64_t> backfill_depth;
  std::string job_sort_formula;
  std::optional<std::int64_t> preempt_queue_prio;
};

// The configuration that orders jobs as OpenPBS 23.06 does at that site. Throws if a file cannot be
// read or is another scheduler's.
Imported import_pbs(const PbsSite& site);

}  // namespace runorder::harness
