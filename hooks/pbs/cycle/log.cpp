#include "hooks/pbs/cycle/log.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <ctime>

namespace runorder::pbs {

void log_to_stderr(std::string_view message) noexcept {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 2048> line{};
  const std::size_t start = std::strftime(
      line.data(), line.size(), "%m/%d/%Y %H:%M:%S;0040;runorder;Sched;runorder;", &local);
  // Users' names and hooks' messages must not start a line of their own.
  auto* end = std::ranges::replace_copy_if(
                  message.substr(0, line.size() - start - 1), line.data() + start,
                  [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ')
                  .out;
  *end++ = '\n';
  // One write, so that it cannot mix with the scheduler's.
  static_cast<void>(
      std::fwrite(line.data(), 1, static_cast<std::size_t>(end - line.data()), stderr));
}

}  // namespace runorder::pbs
