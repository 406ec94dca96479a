#include "hooks/slurm/model/obstacle.h"

#include <algorithm>
#include <array>

namespace runorder::slurm {
namespace {

constexpr std::array<std::string_view, static_cast<std::size_t>(Obstacle::reservation)>
    obstacle_names{"",           "begin_time",       "dependency",
                   "licence",    "accounting_limit", "array_limit",
                   "nodes_down", "partition_down",   "priority_set_low"};

}  // namespace

std::string_view name_of(Obstacle obstacle) {
  return only_slurm_can_tell(obstacle) ? "" : obstacle_names.at(static_cast<std::size_t>(obstacle));
}

bool names_an_obstacle(std::string_view why) { return std::ranges::count(obstacle_names, why) > 0; }

}  // namespace runorder::slurm
