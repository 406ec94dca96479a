#pragma once

#include <runorder.h>

#include <cstdint>
#include <span>
#include <vector>

#include "hooks/slurm/model/obstacle.h"

namespace runorder::slurm {

struct Resources {
  std::int64_t mem_kb = 0;
  std::int64_t walltime_seconds = 0;
  double billing = 0;
  std::int32_t ncpus = 0;
  std::int32_t ngpus = 0;
  std::uint32_t queue = 0;
};

struct Owner {
  std::uint32_t user_id = 0;
  std::uint32_t group_id = 0;
  runorder_name account = 0;
  bool account_vouched = false;
};

// What it takes to find a job's obstacles again without reading all of its record.
struct Needs {
  std::uint64_t licence_kind = 0;  // equal for jobs that licences treat alike; 0 if it needs none
  std::uint64_t limit_kind = 0;    // the same for the accounting limits
  std::uint32_t min_nodes = 0;
  bool names_nodes = false;
  bool names_a_reservation = false;
  bool exceeds_partition = false;
};

// A waiting job in one of its partitions.
struct Request {
  Resources resources;
  std::uint32_t priority = 0;  // as it stands in Slurm
  Obstacle obstacle = Obstacle::none;
  Needs needs;
};

// A pending job record: one job, all unsplit tasks of an array, or a whole heterogeneous job.
struct WaitingJob {
  std::uint32_t id = 0;
  std::uint32_t array_id = 0;  // or its own id
  std::uint32_t task_count = 1;
  std::uint32_t first_request = 0;
  std::uint32_t request_count = 0;
  std::uint32_t qos_priority = 0;
  Owner owner;
  std::int32_t nice = 0;
  std::int32_t array_room = -1;  // how many more of the array's tasks may run; -1: any number
  std::int64_t submit_time = 0;
  std::int64_t own_begin = 0;     // since when it is eligible, or from when it will be
  std::int64_t hold_lapses = 0;   // 0 unless we hold it back
  std::uint64_t hold_why = 0;     // the hash of its note's reason; 0 if it has no note
  std::uint64_t layout = 0;       // equal for jobs that any nodes suit alike, given equal resources
  const void* address = nullptr;  // where its record was; only ever prefetched
  std::uint16_t restart_count = 0;
  bool is_in_an_array = false;
  bool is_heterogeneous = false;
  bool held = false;             // by its owner or an administrator
  bool priority_is_set = false;  // by an administrator
};

// A stretch of time in which a job holds, or held, its resources.
struct Run {
  std::uint32_t id = 0;
  Owner owner;
  Resources resources;
  std::int64_t start_time = 0;
  std::int64_t end_time = 0;  // 0 while it lasts
};

// What one look at slurmctld saw. It follows no pointer of Slurm's, so it outlives the locks.
struct QueueImage {
  std::span<const Request> requests_of(const WaitingJob& job) const {
    return {requests.data() + job.first_request, job.request_count};
  }

  std::int64_t now = 0;
  std::vector<runorder_pool> pools;
  std::vector<std::int64_t> usable_cpus;  // per pool, without what runs on other nodes
  std::vector<runorder_queue> queues;
  std::vector<std::uint32_t> node_sets;  // per queue; equal for partitions of the same nodes
  std::vector<WaitingJob> waiting;
  std::vector<Request> requests;
  std::vector<Run> runs;
  std::vector<std::uint32_t> stale_notes;  // jobs that no longer wait but still have a hold note
};

}  // namespace runorder::slurm
