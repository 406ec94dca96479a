#include "plugin/abi/arguments.h"

#include <fmt/core.h>

#include <cstdint>

#include "core/model/input_error.h"
#include "core/model/limits.h"

namespace runorder::abi {
namespace {

// Far above any struct that a later header will have; more is a size that was never set.
constexpr std::size_t largest_struct = 4096;

void check_pointer(const void* pointer, std::size_t alignment, const char* name) {
  if (reinterpret_cast<std::uintptr_t>(not_null(pointer, name)) % alignment != 0) {
    throw InputError(fmt::format("{} is not aligned to {} bytes", name, alignment));
  }
}

void check_count(std::size_t count, std::size_t limit, const char* name) {
  if (count > limit) {
    throw InputError(fmt::format("{} has {} rows; the limit is {}", name, count, limit));
  }
}

template <typename Row>
Table<Row> to_table(const void* rows, std::uint32_t count, std::size_t row_size, std::size_t limit,
                    const char* name) {
  if (count == 0) {
    return {};
  }
  check_count(count, limit, name);
  check_pointer(rows, alignof(Row), name);
  if (row_size < sizeof(Row) || row_size > largest_struct || row_size % alignof(Row) != 0) {
    throw InputError(fmt::format("the row size of {} is {}; set it to the row's sizeof ({})", name,
                                 row_size, sizeof(Row)));
  }
  return {rows, count, row_size};
}

void add_resources(CycleInput& input, const runorder_cycle& cycle, const Names& names) {
  check_count(cycle.resource_count, limits::site_resources, "cycle.resource_names");
  check_pointer(cycle.resource_names, alignof(Name), "cycle.resource_names");
  if (cycle.job_count > 0) {
    check_pointer(cycle.resource_values, alignof(double), "cycle.resource_values");
  }
  input.resource_names = {cycle.resource_names, cycle.resource_count};
  input.resource_values = cycle.resource_values;
  for (const Name name : input.resource_names) {
    if (name >= names.size()) {
      throw InputError(
          fmt::format("cycle.resource_names has {}, which register_name() did not give", name));
    }
  }
}

UsageSeeds to_seeds(const runorder_cycle& cycle) {
  const auto table = to_table<runorder_usage_seed>(cycle.usage_seeds, cycle.usage_seed_count,
                                                   sizeof(runorder_usage_seed), limits::names,
                                                   "cycle.usage_seeds");
  UsageSeeds seeds{{}, cycle.usage_as_of};
  for (std::uint32_t index = 0; index < table.size(); ++index) {
    seeds.entries.push_back(
        {not_null(table[index].share, "a usage seed's share"), table[index].usage});
  }
  return seeds;
}

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

}  // namespace

void refuse_null(const char* name) { throw InputError(fmt::format("{} is NULL", name)); }

void check_struct(const void* pointer, std::size_t size, std::size_t alignment, const char* name) {
  check_pointer(pointer, alignment, name);
  const std::uint32_t given = *static_cast<const std::uint32_t*>(pointer);
  if (given < size || given > largest_struct) {
    throw InputError(
        fmt::format("{}.size is {}; set it to the struct's sizeof ({})", name, given, size));
  }
}

Options to_options(const runorder_options* options) {
  const runorder_options& given = sized(options, "options");
  if ((given.flags & ~std::uint32_t{RUNORDER_OPEN_READ_ONLY | RUNORDER_OPEN_NO_STATE}) != 0) {
    throw InputError(fmt::format("options.flags is {:#x}, which has unknown flags", given.flags));
  }
  Options result;
  result.config_path = text_or_empty(given.config_path);
  if (given.config_text != nullptr) {
    result.config_text = given.config_text;
  }
  result.state_path = text_or_empty(given.state_path);
  result.default_state_path = text_or_empty(given.default_state_path);
  result.access = (given.flags & RUNORDER_OPEN_READ_ONLY) != 0 ? Access::read : Access::write;
  result.uses_ledger = (given.flags & RUNORDER_OPEN_NO_STATE) == 0;
  if (given.lock_wait_ms != 0) {
    result.lock_wait = std::chrono::milliseconds(given.lock_wait_ms);
  }
  result.log = {given.log, given.log_context};
  return result;
}

CycleInput to_cycle(const runorder_cycle* cycle, const Names& names) {
  const runorder_cycle& given = sized(cycle, "cycle");
  CycleInput input{
      to_time(given.now),
      to_table<Pool>(given.pools, given.pool_count, given.pool_size, limits::pools, "cycle.pools"),
      to_table<Queue>(given.queues, given.queue_count, given.queue_size, limits::queues,
                      "cycle.queues"),
      to_table<Job>(given.jobs, given.job_count, given.job_size, limits::jobs, "cycle.jobs")};
  if (given.resource_count > 0) {
    add_resources(input, given, names);
  }
  if (given.job_name != nullptr) {
    input.job_name = [name = given.job_name, context = given.job_name_context](JobIndex job) {
      return name(context, job);
    };
  }
  if (given.has_usage_seeds != 0) {
    input.usage_seeds = to_seeds(given);
  }
  return input;
}

Mode to_mode(std::uint32_t mode, Mode last_allowed) {
  if (mode > static_cast<std::uint32_t>(last_allowed)) {
    throw InputError(fmt::format("the mode is {}; this call takes a runorder_mode from 0 to {}",
                                 mode, static_cast<int>(last_allowed)));
  }
  return static_cast<Mode>(mode);
}

Outcome to_outcome(std::uint32_t outcome) {
  if (outcome > RUNORDER_OUTCOME_BLOCKED) {
    throw InputError(fmt::format("the outcome is {}, which is no runorder_outcome", outcome));
  }
  return static_cast<Outcome>(outcome);
}

Time to_time(std::int64_t now) {
  if (now < 0 || now > limits::latest_now) {
    throw InputError(
        fmt::format("now is {}; it must be epoch seconds, from 0 to {}", now, limits::latest_now));
  }
  return now;
}

std::string_view to_name(const char* text, std::size_t length) {
  if (length > limits::name_bytes) {
    throw InputError(
        fmt::format("a name has {} bytes; the limit is {}", length, limits::name_bytes));
  }
  const std::string_view name(length == 0 ? "" : not_null(text, "text"), length);
  // Names come back as C strings.
  if (name.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format("the name \"{}\" has a NUL byte within its length", text));
  }
  return name;
}

std::vector<UsageChange> to_usage_changes(const runorder_usage_change* changes, std::uint32_t count,
                                          std::uint32_t change_size) {
  const auto table =
      to_table<runorder_usage_change>(changes, count, change_size, limits::names, "changes");
  std::vector<UsageChange> result;
  for (std::uint32_t index = 0; index < count; ++index) {
    const runorder_usage_change& change = table[index];
    result.push_back({not_null(change.policy, "a change's policy"), {}, change.history});
    if (change.share != nullptr) {
      result.back().share = change.share;
    } else if (change.history != 0) {
      throw InputError("a change without a share resets the policy, so its history must be 0");
    }
  }
  return result;
}

}  // namespace runorder::abi
