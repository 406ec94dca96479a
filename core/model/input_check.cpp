#include "core/model/input_check.h"

#include <fmt/core.h>

#include "core/model/input_error.h"

namespace runorder {
namespace {

void check_count(const char* what, std::size_t count, std::size_t limit) {
  if (count > limit) {
    throw InputError(fmt::format("the cycle has {} {}; the limit is {}", count, what, limit));
  }
}

void check_name(const char* table, std::size_t row, Name name, const Names& names) {
  if (name >= names.size()) {
    throw InputError(fmt::format("{} {}: {} is not a registered name; get one from register_name",
                                 table, row, name));
  }
}

void check_pool(const Pool& pool, std::uint32_t row, const Names& names) {
  check_name("pool", row, pool.name, names);
  for (const auto& [field, amount] :
       {std::pair{"ncpus", pool.ncpus}, {"mem_kb", pool.mem_kb}, {"ngpus", pool.ngpus}}) {
    if (amount < unlimited || amount > limits::capacity) {
      throw InputError(fmt::format("pool {}: {} is {}; it must be 0 to {}, or -1 for no limit", row,
                                   field, amount, limits::capacity));
    }
  }
}

void check_queue(const Queue& queue, std::uint32_t row, const CycleInput& input,
                 const Names& names) {
  check_name("queue", row, queue.name, names);
  if (queue.name == no_name) {
    throw InputError(fmt::format("queue {} has no name; give each queue one of its own", row));
  }
  if (queue.pool >= input.pools.size()) {
    throw InputError(fmt::format("queue \"{}\": its pool is {}, but the cycle has {} pools",
                                 names.text(queue.name), queue.pool, input.pools.size()));
  }
  if (queue.backfill_depth < Queue::unset_depth || queue.backfill_depth > limits::backfill_depth) {
    throw InputError(
        fmt::format("queue \"{}\": backfill_depth is {}; it must be 0 to {}, or -1 for unset",
                    names.text(queue.name), queue.backfill_depth, limits::backfill_depth));
  }
}

void check_seeds(const UsageSeeds& seeds) {
  check_time("usage_as_of", seeds.as_of);
  check_count("usage seeds", seeds.entries.size(), limits::names);
  for (const auto& [share, usage] : seeds.entries) {
    check_usage(share, usage);
  }
}

}  // namespace

void check_time(const char* field, Time time) {
  if (time < 0 || time > limits::latest_now) {
    throw InputError(fmt::format("{} is {}; it must be epoch seconds, from 0 to {}", field, time,
                                 limits::latest_now));
  }
}

void check_usage(std::string_view share, double usage) {
  if (share.empty()) {
    throw InputError("usage is given for a share without a name");
  }
  if (!(usage >= 0 && usage <= limits::usage)) {
    throw InputError(
        fmt::format("the usage of \"{}\" is {}; it must be 0 to {}", share, usage, limits::usage));
  }
}

void check_input(const CycleInput& input, const Names& names) {
  check_time("now", input.now);
  check_count("jobs", input.jobs.size(), limits::jobs);
  check_count("queues", input.queues.size(), limits::queues);
  check_count("pools", input.pools.size(), limits::pools);
  check_count("site resources", input.resource_names.size(), limits::site_resources);
  for (std::uint32_t row = 0; row < input.pools.size(); ++row) {
    check_pool(input.pools[row], row, names);
  }
  for (std::uint32_t row = 0; row < input.queues.size(); ++row) {
    check_queue(input.queues[row], row, input, names);
  }
  for (std::size_t row = 0; row < input.resource_names.size(); ++row) {
    check_name("site resource", row, input.resource_names[row], names);
  }
  if (input.usage_seeds) {
    check_seeds(*input.usage_seeds);
  }
}

std::string job_fault(const Job& job, std::uint32_t queue_count, std::uint32_t name_count) {
  std::string fault;
  for_each_limit(
      job, queue_count, name_count, [&](const char* field, std::int64_t value, std::int64_t bound) {
        if (fault.empty() && out_of_range(value, bound)) {
          fault = fmt::format("{} is {}, but must be at least 0 and below {}", field, value, bound);
        }
      });
  return fault.empty()
             ? fmt::format("charge is {}, but must be 0 to {}", job.charge, limits::charge)
             : fault;
}

}  // namespace runorder
