#include "tests/bench/workload.h"

#include <fmt/core.h>

#include <cmath>
#include <random>
#include <tuple>

namespace runorder::bench {
namespace {

constexpr std::int64_t gb = std::int64_t{1024} * 1024;

class Generator {
 public:
  Generator(const Shape& shape, std::uint32_t seed, host::CycleTable& table)
      : shape_(shape), random_(seed), table_(table) {
    for (std::uint32_t user = 0; user < shape.users; ++user) {
      users_.push_back({table.name(user_name(user)), table.name(fmt::format("g{}", user / 20))});
    }
  }

  void add_history() {
    const std::uint32_t count = std::min(shape_.users, shape_.jobs / 10);
    for (std::uint32_t user = 0; user < count; ++user) {
      runorder_job& job = add_job();
      std::tie(job.user, job.account) = users_[user];
      job.state = RUNORDER_JOB_FINISHED;
      job.start_time = now - 600 - below(3600);
      job.end_time = now - below(600);
    }
  }

  std::int64_t add_running(std::uint32_t count) {
    std::int64_t cpus = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
      runorder_job& job = add_job();
      job.state = RUNORDER_JOB_RUNNING;
      job.start_time = now - below(job.walltime_seconds);
      cpus += job.ncpus;
    }
    return cpus;
  }

  void add_waiting(std::uint32_t index) {
    runorder_job& job = add_job();
    if (shape_.input == Input::shuffled) {
      job.submit_time = now - below(std::int64_t{7} * 86400);
      job.priority = static_cast<std::int32_t>(below(10));
    } else if (shape_.input != Input::tied) {
      job.submit_time = now - shape_.jobs + index;
    }
    if (shape_.machine == Machine::few_fit) {
      job.ncpus = below(2000) == 0 ? 1 : job.ncpus * 4;
    } else if (shape_.machine == Machine::busy && below(4) == 0) {
      job.ncpus = static_cast<std::int32_t>(shape_.jobs / 200 + 8);
    }
  }

 private:
  using User = std::pair<runorder_name, runorder_name>;  // with their account

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_() % bound); }

  User draw_user() {
    const double even = std::uniform_real_distribution()(random_);
    const double place = shape_.skewed ? 1 / (1 - even) - 1 : even * shape_.users;
    return users_[static_cast<std::size_t>(std::fmod(place, shape_.users))];
  }

  runorder_job& add_job() {
    runorder_job& job = table_.add_job(std::to_string(table_.jobs.size()),
                                       static_cast<std::uint32_t>(below(shape_.queues)));
    std::tie(job.user, job.account) = draw_user();
    job.submit_time = now - 86400;
    job.mem_kb = gb;
    const bool is_tied = shape_.input == Input::tied;
    job.ncpus = is_tied ? 4 : 1 << below(4);
    job.walltime_seconds = is_tied ? 3600 : 600 + below(86400);
    if (shape_.input == Input::alike) {
      job.ncpus = 1;
      job.walltime_seconds = 3600;
    }
    return job;
  }

  const Shape& shape_;
  std::mt19937_64 random_;
  host::CycleTable& table_;
  std::vector<User> users_;
};

}  // namespace

std::string user_name(std::uint32_t user) { return fmt::format("g{}-u{}", user / 20, user); }

void generate(const Shape& shape, std::uint32_t seed, host::CycleTable& table) {
  table.now = now;
  table.add_pool("all", 0);
  for (std::uint32_t queue = 0; queue < shape.queues; ++queue) {
    table.add_queue(fmt::format("q{}", queue));
  }
  Generator generator(shape, seed, table);
  if (shape.input != Input::alike) {
    generator.add_history();
  }
  const bool is_busy = shape.machine == Machine::busy;
  const std::int64_t busy_cpus =
      generator.add_running(is_busy ? shape.jobs / 10 : std::min(shape.jobs / 10, 500U));
  for (std::uint32_t index = 0; index < shape.jobs; ++index) {
    generator.add_waiting(index);
  }

  runorder_pool& pool = table.pools[0];
  pool.ncpus = busy_cpus;
  switch (shape.machine) {
    case Machine::none_fit:
      pool.mem_kb = std::min(shape.jobs / 10, 500U) * gb;
      [[fallthrough]];
    case Machine::room_for_500:
      pool.ncpus +=
          std::int64_t{shape.input == Input::alike ? 1 : 4} * std::min(shape.jobs / 2, 500U);
      break;
    case Machine::few_fit:
      pool.ncpus += 3;
      break;
    case Machine::full:
      break;
    case Machine::busy:
      pool.ncpus += busy_cpus / 100;
      break;
  }
}

std::string flat_policy(std::uint32_t users) {
  std::string shares;
  for (std::uint32_t user = 0; user < users; ++user) {
    const std::uint32_t group = user / 20;
    const bool by_prefix = group % 2 == 0;
    if (!by_prefix || user % 20 == 0) {
      shares += fmt::format("{}\n{{ id = \"{}\"; weight_factor = {}; }}", user == 0 ? "" : ",",
                            by_prefix ? fmt::format("g{}-*", group) : user_name(user),
                            (1 + user % 7) * 0.25);
    }
  }
  return "fair_share = \"p\"; policies = ({ name = \"p\"; share_decay_seconds = 86400; shares = (" +
         shares + "); });\n";
}

std::string tree_policy(std::uint32_t users) {
  std::string nodes;
  for (std::uint32_t user = 0; user < users; ++user) {
    if (user % 20 == 0) {
      nodes += fmt::format("{}\n{{ name = \"g{}\"; shares = {}; }}", user == 0 ? "" : ",",
                           user / 20, 1 + user % 3);
    }
    nodes += fmt::format(",\n{{ name = \"{}\"; parent = \"g{}\"; shares = {}; }}", user_name(user),
                         user / 20, 1 + user % 7);
  }
  return "fair_share = \"p\"; policies = ({ name = \"p\"; kind = \"tree\"; "
         "usage = \"ncpus * walltime\"; tree = (" +
         nodes + "); });\n";
}

}  // namespace runorder::bench
