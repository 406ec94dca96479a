#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tests/core/cluster.h"

namespace runorder::test_support {

// A random site and queue, in terms that the reference reads directly and the engine as a file.
struct Scenario {
  enum class Shares : std::uint8_t { none, flat, tree };
  struct Key {
    std::string name;
    bool high;
  };
  struct User {
    std::string name;
    int group;
    double weight;  // flat; group 0 is one prefix entry, with its first user's weight
    int shares;     // tree
    double usage;
  };

  // `crowd` multiplies the numbers of groups, users and queues.
  Scenario(std::uint32_t seed, int job_count, std::size_t crowd);
  std::string config() const;
  std::unique_ptr<Cluster> cluster() const;

  bool round_robin, by_queue, express, strict, strict_per_queue, formula;
  int depth, max_job_check, reserve;
  Seconds max_wait;
  Shares shares;
  std::vector<Key> keys;
  std::vector<User> users;
  std::vector<int> group_shares;
  std::optional<Window> dedicated;  // in the future
  std::vector<Pool> pools;
  std::vector<Queue> queues;
  std::vector<Job> jobs;  // `user` is an index into users
};

// What Scenario::formula stands for.
inline constexpr const char* formula_text = "ncpus % 3 + walltime / 7";
inline double formula_value(const Job& job) {
  return job.ncpus % 3 + static_cast<double>(job.walltime_seconds) / 7;
}

}  // namespace runorder::test_support
