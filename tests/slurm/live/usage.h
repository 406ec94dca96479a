#pragma once

#include <string>

#include "tests/slurm/cluster/cluster.h"

namespace runorder::test_slurm {

// A tree in which the accounts a and b are equal, and usage is billing-seconds that never decay.
inline const std::string billing_tree = R"(fair_share = "site"; policies = ( {
  name = "site"; kind = "tree"; share_by = "account"; usage = "charge * walltime"; decay_seconds = 0;
  tree = ( { name = "a"; shares = 1; }, { name = "b"; shares = 1; } ); } );)";

// What the plugin's ledger has on disk for a share.
inline double saved_usage(const Cluster& slurm, const std::string& share) {
  std::string text =
      slurm.attempt(split("runorder usage export --config runorder.conf --state state/runorder.db"))
          .out;
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  const std::string key = R"("name":")" + share + R"(","history":)";
  const std::size_t at = text.find(key);
  return at == std::string::npos ? 0 : std::stod(text.substr(at + key.size()));
}

// Of an ended job, as Slurm recorded it; at least one, as runorder counts it.
inline double seconds_run(const Cluster& slurm, const std::string& name) {
  return std::max(
      1.0, std::stod(slurm.field(name, "EndTime")) - std::stod(slurm.field(name, "StartTime")));
}

}  // namespace runorder::test_slurm
