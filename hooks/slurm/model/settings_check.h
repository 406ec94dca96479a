#pragma once

#include <runorder.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace runorder::slurm {

// The parts of Slurm's configuration that bear on whether the ranking comes true.
struct SlurmSettings {
  std::string scheduler_type;
  std::string scheduler_parameters;
  std::uint32_t min_job_age = 300;
  bool preempts = false;
  bool tiers_differ = false;                  // among the partitions of one pool
  std::vector<std::string> threshold_owners;  // with a MinPrioThreshold, as sacctmgr selects them
};

struct Finding {
  bool defeats_rules = true;
  std::string text;
};

// What should change, with the line to set. `periods` has the rules of each period.
std::vector<Finding> check_settings(const SlurmSettings& slurm,
                                    std::span<const runorder_rules> periods);

}  // namespace runorder::slurm
