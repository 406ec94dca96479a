#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>

#include "hooks/pbs/cluster/cluster.h"

// We count CPUs, memory and GPUs; PBS also knows nodes, licences and hooks, and may never start a
// job that fits our count. Such a job must not keep the room from others. So we note each offer of
// a start, and learn which kinds of job PBS passes over.
namespace runorder::pbs {

struct Offer {
  std::int64_t count = 0;
  std::int64_t time = 0;            // of the last one
  std::int64_t queued_subjobs = 0;  // an array has taken the offer if this has changed
};

using Offers = std::map<std::string, Offer>;    // by job id
using Kinds = std::unordered_set<std::size_t>;  // of Job::kind

// Drops the offers that were taken or are old, and returns the kinds that PBS keeps refusing.
Kinds review_offers(const Cluster& cluster, Offers& offers);
void note_offer(const Job& job, std::int64_t now, Offers& offers);

}  // namespace runorder::pbs
