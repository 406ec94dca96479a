#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "hooks/pbs/cluster/cluster.h"

namespace runorder::pbs {

// How far the server's history has been read.
struct HistoryMark {
  std::int64_t time = 0;
  // For each array that has begun, the list of the indices that had not ended.
  std::map<std::string, std::string> open_indices;
};

// Adds the jobs and subjobs that have ended since the mark, some of them for a second time, and
// returns the next mark. The server must keep a history.
HistoryMark add_ended_jobs(Connection& connection, const HistoryMark& mark, Cluster& cluster);

}  // namespace runorder::pbs
