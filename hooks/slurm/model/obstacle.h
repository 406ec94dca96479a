#pragma once

#include <cstdint>
#include <string_view>

namespace runorder::slurm {

// What keeps a job from starting in a partition, whatever its rank.
enum class Obstacle : std::uint8_t {
  none,
  // We can tell when these end, so a job may be held back meanwhile.
  begin_time,
  dependency,
  licence,
  limit,
  array_limit,
  nodes_down,
  partition_down,
  set_last,  // an administrator gave it a priority below ours
  // Only Slurm can tell when these end, and it does not look at a job that is held back.
  reservation,  // it runs on nodes set aside for it
  other,
};

constexpr bool only_slurm_can_tell(Obstacle obstacle) { return obstacle >= Obstacle::reservation; }

// The name that a hold note gives it. Empty for none, and for those that only Slurm can tell.
std::string_view name_of(Obstacle obstacle);
bool names_an_obstacle(std::string_view why);

}  // namespace runorder::slurm
