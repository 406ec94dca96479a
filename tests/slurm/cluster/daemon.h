#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace runorder::test_slurm {

using Words = std::vector<std::string>;

// A program that runs in the background until it is stopped or this object dies.
class Daemon {
 public:
  // `environment` is all that it gets. A host name needs has_private_network().
  Daemon(const Words& words, const Words& environment, const std::string& output_path,
         const std::string& host_name = {});
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  bool is_running();
  // Sends the signal to its process group.
  void signal(int number) const;

 private:
  pid_t group_ = 0;
};

// A loopback port that nothing listens on, below the range from which clients get theirs.
int free_port();

}  // namespace runorder::test_slurm
