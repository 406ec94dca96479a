#include "hooks/common/instance.h"

#include <array>
#include <exception>
#include <utility>

namespace runorder::host {
namespace {

const char* null_if_empty(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

// Carries a visitor through the C interface, and any exception of its own back around it.
template <typename Item>
struct Relay {
  const Visitor<Item>& visit;
  std::exception_ptr failure;

  static void deliver(void* context, const Item* item) {
    auto& self = *static_cast<Relay*>(context);
    if (self.failure) return;
    try {
      self.visit(*item);
    } catch (...) {
      self.failure = std::current_exception();
    }
  }

  void rethrow() const {
    if (failure) std::rethrow_exception(failure);
  }
};

}  // namespace

Instance::Instance(Library library, InstanceOptions options)
    : library_(std::move(library)), options_(std::move(options)) {
  runorder_options plain{
      .size = sizeof(runorder_options),
      .flags = options_.flags,
      .config_path = null_if_empty(options_.config_path),
      .config_text = options_.config_text ? options_.config_text->c_str() : nullptr,
      .state_path = null_if_empty(options_.state_path),
      .default_state_path = null_if_empty(options_.default_state_path),
      .lock_wait_ms = options_.lock_wait_ms,
  };
  if (options_.log) {
    plain.log_context = this;
    plain.log = [](void* self, int level, const char* message) {
      static_cast<Instance*>(self)->options_.log(level, message);
    };
  }
  std::array<char, 8192> error{};
  const runorder_status status = api().open(&plain, &handle_, error.data(), error.size());
  if (status != RUNORDER_OK) throw Error(status, error.data());
}

Instance::~Instance() { api().close(handle_); }

void Instance::check(runorder_status status) const {
  if (status != RUNORDER_OK) throw Error(status, api().last_error(handle_));
}

void Instance::reload() { check(api().reload(handle_)); }

void Instance::save() { check(api().save(handle_)); }

runorder_name Instance::register_name(std::string_view text) {
  runorder_name name = 0;
  if (!text.empty()) check(api().register_name(handle_, text.data(), text.size(), &name));
  return name;
}

runorder_result Instance::run(const runorder_cycle& cycle, runorder_mode mode) {
  runorder_result result{.size = sizeof(runorder_result)};
  check(api().run(handle_, &cycle, mode, &result));
  return result;
}

void Instance::begin(const runorder_cycle& cycle, runorder_mode mode) {
  check(api().begin(handle_, &cycle, mode));
}

std::uint32_t Instance::next() {
  std::uint32_t job = RUNORDER_NO_JOB;
  check(api().next(handle_, &job));
  return job;
}

void Instance::report(runorder_outcome outcome) { check(api().report(handle_, outcome)); }

runorder_result Instance::end() {
  runorder_result result{.size = sizeof(runorder_result)};
  check(api().end(handle_, &result));
  return result;
}

std::string_view Instance::describe_job(std::uint32_t job) {
  const char* text = "";
  check(api().describe_job(handle_, job, &text));
  return text;
}

std::string_view Instance::explain_job(std::uint32_t job) {
  const char* text = "";
  check(api().explain_job(handle_, job, &text));
  return text;
}

runorder_rules Instance::get_rules(std::int64_t now) {
  runorder_rules rules{.size = sizeof(runorder_rules)};
  check(api().get_rules(handle_, now, &rules));
  return rules;
}

void Instance::list_settings(const Visitor<runorder_setting>& visit) {
  Relay<runorder_setting> relay{visit};
  check(api().list_settings(handle_, Relay<runorder_setting>::deliver, &relay));
  relay.rethrow();
}

void Instance::list_notices(std::int64_t now, const Visitor<std::string_view>& visit) {
  Relay<std::string_view> relay{visit};
  const auto deliver = [](void* context, const char* notice) {
    const std::string_view text = notice;
    Relay<std::string_view>::deliver(context, &text);
  };
  check(api().list_notices(handle_, now, deliver, &relay));
  relay.rethrow();
}

void Instance::list_policies(const Visitor<runorder_policy>& visit) {
  Relay<runorder_policy> relay{visit};
  check(api().list_policies(handle_, Relay<runorder_policy>::deliver, &relay));
  relay.rethrow();
}

void Instance::list_shares(std::int64_t now, const Visitor<runorder_share>& visit) {
  Relay<runorder_share> relay{visit};
  check(api().list_shares(handle_, now, Relay<runorder_share>::deliver, &relay));
  relay.rethrow();
}

void Instance::set_usage(std::int64_t now, std::span<const runorder_usage_change> changes) {
  check(api().set_usage(handle_, now, changes.data(), static_cast<std::uint32_t>(changes.size()),
                        sizeof(runorder_usage_change)));
}

}  // namespace runorder::host
