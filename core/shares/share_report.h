#pragma once

#include <cstdint>
#include <string>

namespace runorder {

// One share's figures, as the public header's runorder_share documents them.
struct ShareReport {
  std::string name;
  std::string parent;
  std::uint32_t depth = 1;
  double weight = 0;
  double target = 0;
  double configured_target = 0;
  double delivered = 0;
  double usage = 0;
  double score = 0;
  double history = 0;
  double total = 0;
  double running = 0;
  std::uint32_t waiting_jobs = 0;
  bool active = false;
  bool listed = false;
  bool is_group = false;
};

}  // namespace runorder
