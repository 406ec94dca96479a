// The table of functions. Every call passes through guarded(), so that no exception gets out.
#include <cctz/time_zone.h>
#include <dlfcn.h>
#include <runorder.h>

#include <cstdio>
#include <exception>
#include <new>
#include <string>

#include "core/model/input_error.h"
#include "core/text/printable.h"
#include "plugin/abi/answers.h"
#include "plugin/abi/arguments.h"
#include "plugin/instance.h"
#include "plugin/ledger/state_error.h"

struct runorder_instance {
  runorder::Instance instance;
  std::string text;
  std::string error_text;
  const char* error = "";
};

namespace runorder::abi {
namespace {

constexpr const char* out_of_memory = "out of memory";

template <typename Call, typename OnFailure>
runorder_status guarded(Call call, OnFailure on_failure) {
  const auto fail = [&](runorder_status status, const char* message) {
    on_failure(status, message);
    return status;
  };
  try {
    call();
    return RUNORDER_OK;
  } catch (const ConfigError& error) {
    return fail(RUNORDER_BAD_CONFIG, error.what());
  } catch (const InputError& error) {
    return fail(RUNORDER_BAD_CALL, error.what());
  } catch (const StateError& error) {
    return fail(RUNORDER_STATE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(RUNORDER_NO_MEMORY, out_of_memory);
  } catch (const std::exception& error) {
    return fail(RUNORDER_SYSTEM_ERROR, error.what());
  } catch (...) {
    if (!std::current_exception()) {
      throw;  // no C++ exception: the host cancelled its thread, and stopping that would abort
    }
    return fail(RUNORDER_SYSTEM_ERROR, "a callback of the host's threw an exception");
  }
}

// The message as plain text, kept in `storage`.
const char* keep(const char* message, std::string& storage) noexcept {
  try {
    storage = printable_lines(message);
    return storage.c_str();
  } catch (const std::bad_alloc&) {
    return out_of_memory;
  }
}

template <typename Call>
runorder_status with(runorder_instance* handle, Call call) {
  if (handle == nullptr) {
    return RUNORDER_BAD_CALL;
  }
  return guarded([&] { call(handle->instance); },
                 [handle](runorder_status status, const char* message) {
                   handle->error = keep(message, handle->error_text);
                   handle->instance.count_failure();
                   if (status != RUNORDER_BAD_CALL) {
                     handle->instance.log_failure(message);
                   }
                 });
}

// cctz caches time zones and never frees them. Were it unloaded with us, a host would lose that
// memory anew with every load.
void keep_cctz_loaded() {
  Dl_info cctz_library{};
  if (::dladdr(reinterpret_cast<void*>(&cctz::utc_time_zone), &cctz_library) == 0) {
    return;
  }
  if (void* handle = ::dlopen(cctz_library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) {
    ::dlclose(handle);
  }
}

runorder_status open(const runorder_options* options, runorder_instance** instance, char* error,
                     std::size_t error_size) {
  const auto set_error = [&](const char* message) {
    if (std::string storage; error != nullptr) {
      static_cast<void>(std::snprintf(error, error_size, "%s", keep(message, storage)));
    }
  };
  set_error("");
  keep_cctz_loaded();
  return guarded(
      [&] {
        *not_null(instance, "instance") = nullptr;
        *instance = new runorder_instance{Instance(to_options(options))};
      },
      [&](runorder_status, const char* message) { set_error(message); });
}

void close(runorder_instance* handle) { delete handle; }

const char* last_error(const runorder_instance* handle) {
  return handle == nullptr ? "instance is NULL" : handle->error;
}

runorder_status reload(runorder_instance* handle) {
  return with(handle, [](Instance& instance) { instance.reload(); });
}

runorder_status save(runorder_instance* handle) {
  return with(handle, [](Instance& instance) { instance.save(); });
}

runorder_status register_name(runorder_instance* handle, const char* text, std::size_t length,
                              runorder_name* name) {
  return with(handle, [&](Instance& instance) {
    *not_null(name, "name") = no_name;
    *name = instance.names().intern(to_name(text, length));
  });
}

runorder_status run(runorder_instance* handle, const runorder_cycle* cycle, runorder_mode mode,
                    runorder_result* result) {
  return with(handle, [&](Instance& instance) {
    instance.forget_cycle();
    runorder_result& answer = sized(result, "result");
    fill_result(answer, {});
    fill_result(answer, instance.run(to_cycle(cycle, instance.names()),
                                     to_mode(number_in(mode), Mode::rank)));
  });
}

runorder_status begin(runorder_instance* handle, const runorder_cycle* cycle, runorder_mode mode) {
  return with(handle, [&](Instance& instance) {
    instance.forget_cycle();
    instance.begin(to_cycle(cycle, instance.names()), to_mode(number_in(mode), Mode::full));
  });
}

runorder_status next(runorder_instance* handle, std::uint32_t* job) {
  return with(handle, [&](Instance& instance) {
    *not_null(job, "job") = RUNORDER_NO_JOB;
    *job = instance.next();
  });
}

runorder_status report(runorder_instance* handle, runorder_outcome outcome) {
  return with(handle, [&](Instance& instance) { instance.report(to_outcome(number_in(outcome))); });
}

runorder_status end(runorder_instance* handle, runorder_result* result) {
  return with(handle, [&](Instance& instance) {
    const CycleResult& ended = instance.end();
    if (result != nullptr) {
      fill_result(sized(result, "result"), ended);
    }
  });
}

runorder_status describe_job(runorder_instance* handle, std::uint32_t job, const char** text) {
  return with(handle, [&](Instance& instance) {
    *not_null(text, "text") = "";
    handle->text = printable(instance.describe(job));
    *text = handle->text.c_str();
  });
}

runorder_status explain_job(runorder_instance* handle, std::uint32_t job, const char** text) {
  return with(handle, [&](Instance& instance) {
    *not_null(text, "text") = "";
    handle->text = printable_lines(instance.explain(job));
    *text = handle->text.c_str();
  });
}

runorder_status get_rules(runorder_instance* handle, std::int64_t now, runorder_rules* rules) {
  return with(handle, [&](const Instance& instance) {
    fill_rules(sized(rules, "rules"), instance, to_time(now));
  });
}

runorder_status list_settings(runorder_instance* handle, runorder_setting_visitor visit,
                              void* context) {
  return with(handle, [&](const Instance& instance) {
    visit_settings(instance, not_null(visit, "visit"), context);
  });
}

runorder_status list_notices(runorder_instance* handle, std::int64_t now,
                             runorder_notice_visitor visit, void* context) {
  return with(handle, [&](const Instance& instance) {
    visit_notices(instance, to_time(now), not_null(visit, "visit"), context);
  });
}

runorder_status list_policies(runorder_instance* handle, runorder_policy_visitor visit,
                              void* context) {
  return with(handle, [&](const Instance& instance) {
    visit_policies(instance.engine().config(), not_null(visit, "visit"), context);
  });
}

runorder_status list_shares(runorder_instance* handle, std::int64_t now,
                            runorder_share_visitor visit, void* context) {
  return with(handle, [&](const Instance& instance) {
    visit_shares(instance.engine(), to_time(now), not_null(visit, "visit"), context);
  });
}

runorder_status set_usage(runorder_instance* handle, std::int64_t now,
                          const runorder_usage_change* changes, std::uint32_t change_count,
                          std::uint32_t change_size) {
  return with(handle, [&](Instance& instance) {
    instance.set_usage(to_usage_changes(changes, change_count, change_size), to_time(now));
  });
}

const char* state_path(const runorder_instance* handle) {
  return handle == nullptr ? "" : handle->instance.state_path();
}

constexpr runorder_api api{
    .size = sizeof(runorder_api),
    .abi_major = RUNORDER_ABI_MAJOR,
    .abi_minor = RUNORDER_ABI_MINOR,
    .version = RUNORDER_VERSION,
    .open = open,
    .close = close,
    .last_error = last_error,
    .reload = reload,
    .save = save,
    .register_name = register_name,
    .run = run,
    .begin = begin,
    .next = next,
    .report = report,
    .end = end,
    .reason_code = reason_code,
    .describe_job = describe_job,
    .explain_job = explain_job,
    .get_rules = get_rules,
    .list_settings = list_settings,
    .list_notices = list_notices,
    .list_policies = list_policies,
    .list_shares = list_shares,
    .set_usage = set_usage,
    .state_path = state_path,
};

}  // namespace
}  // namespace runorder::abi

extern "C" [[gnu::visibility("default")]] const runorder_api* runorder_get_api(
    std::uint32_t abi_major) {
  return abi_major == RUNORDER_ABI_MAJOR ? &runorder::abi::api : nullptr;
}
