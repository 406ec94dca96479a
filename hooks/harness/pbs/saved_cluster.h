#pragma once

#include <string>
#include <vector>

#include "hooks/pbs/cluster/cluster.h"

namespace runorder::harness {

// The JSON output of PBS's commands.
struct SavedFiles {
  std::string jobs;
  std::string queues;
  std::string nodes;
  std::string server;    // optional
  std::string timezone;  // qstat's; empty: the one that the jobs show, or else the machine's
};

// What read_cluster() would have read, as far as the files tell. `notes` gets what they do not.
pbs::Cluster read_saved_cluster(const SavedFiles& files, std::vector<std::string>& notes);

}  // namespace runorder::harness
