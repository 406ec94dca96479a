#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "plugin/config/load_config.h"

namespace runorder {

// Lets something through once an hour.
class Throttle {
 public:
  static constexpr std::chrono::hours interval{1};

  bool admits();

 private:
  std::optional<std::chrono::steady_clock::time_point> last_admitted_;
};

struct HostLog {
  void (*write)(void* context, int level, const char* message) = nullptr;
  void* context = nullptr;
};

// One instance's log, to the host, a file, or both. Each message becomes one line of plain text.
class Log {
 public:
  // `path` may be empty.
  Log(HostLog host, const std::string& path, LogLevel level);
  Log(Log&&) noexcept;
  Log& operator=(Log&&) noexcept;
  ~Log();

  bool wants(LogLevel level) const { return level >= level_; }
  void write(LogLevel level, std::string_view message) noexcept;
  // For what may recur each cycle: skips a message written within the hour, be it to the file by
  // an earlier process. If its figures change, `gist` is a part of it that does not.
  void write_once(LogLevel level, std::string_view message, std::string_view gist = {}) noexcept;
  // For a fault that was mended and is back: writes it in any case, and write_once() then skips it.
  void write_anew(LogLevel level, std::string_view message) noexcept;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
  LogLevel level_;
};

}  // namespace runorder
