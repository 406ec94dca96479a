#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hooks/pbs/cluster/cluster.h"

namespace runorder::pbs {

// The hard limits on running jobs of the server and its queues: max_run, max_run_res, their older
// forms, and resources_available. PBS enforces them; we follow them only so that a job at a limit
// takes no turn and no room in the ranking.
class RunLimits {
 public:
  // With the running jobs counted.
  explicit RunLimits(const Cluster& cluster);

  bool empty() const { return limits_.empty(); }
  bool allow(const Job& job) const;
  void count(const Job& job);

 private:
  struct Limit {
    char entity = 'o';     // u, g or p for each user, group or project; o for all together
    std::string resource;  // empty: jobs
    std::optional<double> generic;
    std::unordered_map<std::string, double> named;
    std::unordered_map<std::string, double> used;
  };

  void read(const Record& object, const std::string& queue);
  void read_entries(const std::string& queue, const Attribute& attribute);
  Limit& find_or_add(const std::string& queue, char entity, const std::string& resource);

  std::unordered_map<std::string, std::vector<Limit>> limits_;  // by queue; the server's under ""
};

}  // namespace runorder::pbs
