#include "core/model/limits.h"
#include "plugin/config/keys/key_table.h"
#include "plugin/config/keys/sections.h"

namespace runorder::config {
namespace {

struct Queue {
  const Config& config;
  QueueConfig queue;
};

void read_fair_share(const Value& option, Queue& to) {
  for_each_period(option, [&](const Value& value, Period period) {
    to.queue.fair_share[period] = read_policy_name(value, to.config);
  });
}

void read_backfill_depth(const Value& option, Queue& to) {
  for_each_period(option, [&](const Value& value, Period period) {
    to.queue.backfill_depth[period] = static_cast<int>(value.integer(0, limits::backfill_depth));
  });
}

void read_hours(const Value& list, Queue& to) {
  constexpr std::array<std::string_view, 3> names{"prime", "non_prime", "dedicated"};
  constexpr std::array flags{&QueueHours::prime_only, &QueueHours::non_prime_only,
                             &QueueHours::dedicated};
  QueueHours& hours = to.queue.hours;
  for (const Value& entry : list.list(names.size())) {
    hours.*flags.at(entry.choice(names)) = true;
  }
  if (hours.prime_only && hours.non_prime_only) {
    list.fail("a queue cannot be limited to both prime and non-prime time",
              "leave both out for a queue that runs at any time");
  }
}

constexpr std::array queue_keys{
    Key<Queue>{
        "name",
        [](const Value& value, Queue& to) { to.queue.name = value.name(limits::name_bytes); },
        Need::required},
    Key<Queue>{"fair_share", read_fair_share},
    Key<Queue>{"backfill_depth", read_backfill_depth},
    Key<Queue>{"hours", read_hours},
};

}  // namespace

void read_queues(const Value& list, Config& config) {
  UniqueNames names;
  for (const Value& group : list.list(limits::queues)) {
    config.queues.push_back(read_group(group, queue_keys, Queue{config, {}}).queue);
    names.add(group.at("name"));
  }
}

}  // namespace runorder::config
