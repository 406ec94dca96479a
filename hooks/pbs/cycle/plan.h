#pragma once

#include <runorder.h>

#include <cstddef>
#include <vector>

#include "hooks/pbs/cycle/verdicts.h"

namespace runorder::pbs {

struct Alteration {
  const Job* job = nullptr;
  std::vector<Attribute> attributes;
  bool releases = false;
};

// How to make PBS follow the library's verdicts.
struct Plan {
  std::vector<Alteration> alterations;  // the most urgent first, since time may run out
  std::vector<const Job*> offers;       // the jobs that PBS should start
  bool holds_in_force = false;          // the server's side of runorder_go
  std::size_t held_back = 0;
};

struct PlanOptions {
  runorder_rules rules{};
  bool pbs_is_strict = false;  // sched_config's strict_ordering, in this period
  bool bars_new_jobs = false;  // the rules could forbid the start of a job that we have not seen
  std::size_t window = 0;      // how many jobs to rank beyond those that can start
};

Plan make_plan(const Cluster& cluster, const Verdicts& verdicts, const PlanOptions& options);

// Gives every array its owner's limit back.
std::vector<Alteration> lift_array_caps(const Cluster& cluster);

}  // namespace runorder::pbs
