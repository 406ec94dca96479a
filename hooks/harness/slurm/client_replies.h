#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace runorder::harness {

// The fields that squeue is asked for, in order.
enum class JobField : std::uint8_t {
  id,
  array_id,
  partitions,
  state,
  reason,
  user,
  group,
  account,
  qos,
  nice,
  priority,
  nodes,
  node_list,
  resources,
  exclusive,
  time_limit,
  submit_time,
  eligible_time,
  start_time,
  end_time,
  dependency,
  reservation,
  system_comment,
  count
};

// What Slurm's clients say about the cluster.
struct ClientReplies {
  std::int64_t now = 0;
  std::string config;      // scontrol show config
  std::string partitions;  // scontrol show partition, one a line
  std::string nodes;       // scontrol show node, one a line
  std::string qos;         // NAME|PRIORITY|USAGE_FACTOR, one a line
  std::string jobs;        // each JobField of each job, followed by `separator`
  std::string separator;
  std::string_view whole_nodes = "NO";  // the JobField::exclusive of a job that takes them
};

// These run the clients that are on the PATH, and throw if one fails.
ClientReplies ask_slurm();
std::string ask_for_config();
std::string ask_for_shares();

}  // namespace runorder::harness
