#include "plugin/report/log.h"

#include <cctz/time_zone.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>

#include <array>
#include <system_error>
#include <unordered_set>
#include <utility>

#include "core/text/printable.h"
#include "plugin/files.h"

namespace runorder {
namespace {

using Sink = spdlog::sinks::base_sink<spdlog::details::null_mutex>;

constexpr const char* time_format = "%Y-%m-%dT%H:%M:%SZ";
constexpr std::size_t searched_bytes = std::size_t{64} * 1024;
// Past this many different messages in an hour, a fault is recurring with changing figures.
constexpr std::size_t messages_per_hour = 100;

constexpr std::array spdlog_levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                   spdlog::level::err, spdlog::level::off};

class HostSink final : public Sink {
 public:
  explicit HostSink(HostLog host) : host_(host) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::string text(message.payload.data(), message.payload.size());
    host_.write(host_.context, message.level - spdlog::level::debug, text.c_str());
  }
  void flush_() override {}

  HostLog host_;
};

class FileSink final : public Sink {
 public:
  // UTC, because local time would make the C library read the host's time zone.
  FileSink(std::string path, HostLog host)
      : Sink(std::make_unique<spdlog::pattern_formatter>(std::string(time_format) + " %l: %v",
                                                         spdlog::pattern_time_type::utc)),
        path_(std::move(path)),
        host_(host) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    try {
      append_to_file(path_, {line.data(), line.size()});
    } catch (const std::system_error& error) {
      if (host_.write != nullptr && failures_.admits()) {
        host_.write(host_.context, static_cast<int>(LogLevel::error),
                    printable(std::string("log_file: ") + error.what()).c_str());
      }
    }
  }
  void flush_() override {}

  std::string path_;
  HostLog host_;
  Throttle failures_;
};

bool file_has_recent_line(const std::string& path, std::string_view part) {
  const std::string tail = tail_of_file(path, searched_bytes);
  const std::size_t found = tail.rfind(part);
  if (found == std::string::npos) {
    return false;
  }
  const std::size_t line = tail.rfind('\n', found) + 1;
  const std::string stamp = tail.substr(line, tail.find(' ', line) - line);
  using std::chrono::seconds;
  cctz::time_point<seconds> written;
  const auto now = std::chrono::floor<seconds>(std::chrono::system_clock::now());
  return cctz::parse(time_format, stamp, cctz::time_zone(), &written) &&
         std::chrono::abs(now - written) < Throttle::interval;
}

}  // namespace

bool Throttle::admits() {
  const auto now = std::chrono::steady_clock::now();
  if (last_admitted_ && now - *last_admitted_ < interval) {
    return false;
  }
  last_admitted_ = now;
  return true;
}

struct Log::Parts {
  // Never registered with spdlog: its global registry would outlive dlclose().
  spdlog::logger logger{"runorder"};
  HostLog host;
  std::string path;
  Throttle new_hour;
  std::unordered_set<std::string> written_this_hour;

  void write(LogLevel level, const std::string& line) {
    logger.log(spdlog_levels.at(static_cast<std::size_t>(level)), spdlog::string_view_t(line));
  }

  // Whether the line is new in this hour, and there is still room for it.
  bool remember(const std::string& line) {
    if (new_hour.admits()) {
      written_this_hour.clear();
    }
    if (written_this_hour.size() > messages_per_hour || !written_this_hour.insert(line).second) {
      return false;
    }
    if (written_this_hour.size() > messages_per_hour) {
      write(LogLevel::warning, "too many faults; no more are logged for up to an hour");
      return false;
    }
    return true;
  }
};

Log::Log(HostLog host, const std::string& path, LogLevel level)
    : parts_(std::make_unique<Parts>()), level_(level) {
  spdlog::logger& logger = parts_->logger;
  logger.set_level(spdlog::level::debug);
  logger.set_error_handler([](const std::string&) {});  // the default writes to stderr
  if (host.write != nullptr) {
    logger.sinks().push_back(std::make_shared<HostSink>(host));
    parts_->host = host;
  }
  if (!path.empty()) {
    logger.sinks().push_back(std::make_shared<FileSink>(path, host));
    parts_->path = path;
  }
  if (logger.sinks().empty()) {
    level_ = LogLevel::off;
  }
}

Log::Log(Log&&) noexcept = default;
Log& Log::operator=(Log&&) noexcept = default;
Log::~Log() = default;

void Log::write(LogLevel level, std::string_view message) noexcept try {
  if (wants(level)) {
    parts_->write(level, printable(message));
  }
} catch (const std::exception&) {
  return;  // out of memory: losing a line is better than failing the call
}

void Log::write_anew(LogLevel level, std::string_view message) noexcept try {
  write(level, message);
  parts_->remember(printable(message));
} catch (const std::exception&) {
  return;  // as above
}

void Log::write_once(LogLevel level, std::string_view message, std::string_view gist) noexcept try {
  if (!wants(level)) {
    return;
  }
  const std::string line = printable(message);
  if (!parts_->remember(line)) {
    return;
  }
  const std::string sought = gist.empty() ? ": " + line + "\n" : std::string(gist);
  if (parts_->path.empty() || !file_has_recent_line(parts_->path, sought)) {
    parts_->write(level, line);
  } else if (parts_->host.write != nullptr) {
    parts_->host.write(parts_->host.context, static_cast<int>(level), line.c_str());
  }
} catch (const std::exception&) {
  return;  // as above
}

}  // namespace runorder
