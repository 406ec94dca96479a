#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace runorder::harness::simulate {

// One line on stderr, if that is a terminal and the work lasts. It is wiped at the end.
class Progress {
 public:
  Progress(const std::string& title, std::size_t total_jobs);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(std::size_t started_jobs);

 private:
  std::string title_;
  std::size_t total_jobs_;
  bool is_terminal_;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point last_drawn_ = std::chrono::steady_clock::now();
};

}  // namespace runorder::harness::simulate
