#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hooks/common/cycle_table.h"

namespace runorder::bench {

inline constexpr std::int64_t now = 1'799'056'800;

enum class Input : std::uint8_t {
  shuffled,
  sorted,
  tied,
  alike,  // sorted one-CPU jobs of one length, and no history: the shares' scores keep tying
};

enum class Machine : std::uint8_t {
  room_for_500,  // or for half the jobs, if they are fewer
  few_fit,       // 3 CPUs are free, and one job in 2,000 wants fewer than 4
  none_fit,      // CPUs are free, but no memory
  full,          // nothing is free
  busy,          // a running job for every ten that wait, and 1% free
};

struct Shape {
  std::uint32_t jobs = 0;
  std::uint32_t queues = 8;
  std::uint32_t users = 200;
  bool skewed = false;  // the first user has half the jobs, and so on down
  Input input = Input::shuffled;
  Machine machine = Machine::room_for_500;
};

std::string user_name(std::uint32_t user);
// Waiting jobs of 1 to 8 CPUs, and for each user a finished job that gives them a history.
void generate(const Shape& shape, std::uint32_t seed, host::CycleTable& table);

// A flat policy with weights, prefixes and a day's decay, and a tree of groups of 20 users.
std::string flat_policy(std::uint32_t users);
std::string tree_policy(std::uint32_t users);

}  // namespace runorder::bench
