#pragma once

#include <runorder.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "hooks/common/error.h"
#include "hooks/common/library.h"

namespace runorder::host {

// As runorder_options; an empty path is absent.
struct InstanceOptions {
  std::string config_path;
  std::optional<std::string> config_text;
  std::string state_path;
  std::string default_state_path;
  std::uint32_t flags = 0;
  std::function<void(int level, const char* message)> log;  // must not throw
  std::uint32_t lock_wait_ms = 0;
};

template <typename Item>
using Visitor = std::function<void(const Item&)>;

// An open instance. Each member is the call of that name in runorder.h, and throws Error where the
// call fails. It keeps its library loaded.
class Instance {
 public:
  Instance(Library library, InstanceOptions options);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  const runorder_api& api() const { return library_.api(); }
  runorder_instance* handle() const { return handle_; }

  void reload();
  void save();
  runorder_name register_name(std::string_view text);

  runorder_result run(const runorder_cycle& cycle, runorder_mode mode);
  void begin(const runorder_cycle& cycle, runorder_mode mode);
  std::uint32_t next();
  void report(runorder_outcome outcome);
  runorder_result end();

  // These texts are valid until the next call on the instance.
  std::string_view describe_job(std::uint32_t job);
  std::string_view explain_job(std::uint32_t job);

  runorder_rules get_rules(std::int64_t now);
  void list_settings(const Visitor<runorder_setting>& visit);
  void list_notices(std::int64_t now, const Visitor<std::string_view>& visit);
  void list_policies(const Visitor<runorder_policy>& visit);
  void list_shares(std::int64_t now, const Visitor<runorder_share>& visit);

  void set_usage(std::int64_t now, std::span<const runorder_usage_change> changes);
  std::string state_path() const { return api().state_path(handle_); }

 private:
  void check(runorder_status status) const;

  Library library_;
  InstanceOptions options_;
  runorder_instance* handle_ = nullptr;
};

}  // namespace runorder::host
