#include "hooks/harness/simulate/progress.h"

#include <unistd.h>

#include <iostream>

#include "hooks/harness/text/terminal.h"

namespace runorder::harness::simulate {
namespace {

constexpr const char* wipe_line = "\r\033[K";
constexpr std::chrono::milliseconds redraw_interval{250};

}  // namespace

Progress::Progress(const std::string& title, std::size_t total_jobs)
    : title_(printable(title)), total_jobs_(total_jobs), is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (is_shown_) std::cerr << wipe_line;
}

void Progress::update(std::size_t started_jobs) {
  if (!is_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_drawn_ < redraw_interval) return;
  last_drawn_ = now;
  is_shown_ = true;
  std::cerr << wipe_line + title_ + ": " + std::to_string(100 * started_jobs / total_jobs_) +
                   "% of " + std::to_string(total_jobs_) + " jobs started";
}

}  // namespace runorder::harness::simulate
