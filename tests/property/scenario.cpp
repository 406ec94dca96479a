#include "tests/property/scenario.h"

#include <random>

namespace runorder::test_support {
namespace {

// Not the standard distributions, whose results differ between libraries.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : random_(seed) {}

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  bool one_in(int count) { return below(count) == 0; }
  template <typename T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

 private:
  std::mt19937 random_;
};

Job random_job(Dice& dice, const Scenario& scenario, int narrow_one_in) {
  Job job{
      .submit_time = monday_10am - dice.below(40) * Seconds{300},
      .walltime_seconds = dice.one_of<Seconds>({0, 600, 1800, 3600, 3601, 7200, 20000}),
      .mem_kb = dice.one_of<std::int64_t>({0, 0, 1, 3, 10}) << 20,
      .ncpus = dice.one_in(narrow_one_in) ? dice.one_of({1, 1, 2}) : dice.one_of({4, 7, 12, 30}),
      .ngpus = dice.one_in(6) ? 1 + dice.below(2) : 0,
      .priority = dice.one_of({-5, 0, 0, 3, INT32_MAX}),
      .submit_rank = static_cast<std::uint32_t>(dice.one_of({0, 0, 1, 999'999})),
      .queue = static_cast<std::uint32_t>(dice.below(scenario.queues.size())),
      .user = static_cast<Name>(dice.below(scenario.users.size()))};
  job.state = dice.one_in(15) ? JobState::held : JobState::queued;
  job.flags = dice.one_in(20) ? Job::reject : 0;
  return job;
}

std::string quoted(const std::string& text) { return '"' + text + '"'; }

std::string setting(const char* key, std::int64_t value) {
  return std::string(key) + " = " + std::to_string(value) + ";\n";
}

std::string flag(const char* key, bool value) {
  return std::string(key) + (value ? " = true;\n" : " = false;\n");
}

std::string list(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) {
    text += (text.empty() ? "" : ", ") + item;
  }
  return "(" + text + ");\n";
}

std::string policy_keys(const Scenario& scenario) {
  std::vector<std::string> entries;
  if (scenario.shares == Scenario::Shares::flat) {
    for (const Scenario::User& user : scenario.users) {
      if (user.group != 0 || entries.empty()) {
        entries.push_back("{ id = " + quoted(user.group == 0 ? "g0-*" : user.name) +
                          "; weight_factor = " + std::to_string(user.weight) + "; }");
      }
    }
    return "share_decay_seconds = 0;" + setting("compute_reservation", scenario.reserve) +
           "shares = " + list(entries);
  }
  const auto group_name = [](std::size_t group) { return quoted("g" + std::to_string(group)); };
  for (std::size_t group = 0; group < scenario.group_shares.size(); ++group) {
    entries.push_back("{ name = " + group_name(group) + ";" +
                      setting("shares", scenario.group_shares[group]) + "}");
  }
  for (const Scenario::User& user : scenario.users) {
    entries.push_back("{ name = " + quoted(user.name) + "; parent = " + group_name(user.group) +
                      ";" + setting("shares", user.shares) + "}");
  }
  return R"(kind = "tree"; usage = "ncpus"; tree = )" + list(entries);
}

}  // namespace

Scenario::Scenario(std::uint32_t seed, int job_count, std::size_t crowd) {
  Dice dice(seed);
  round_robin = dice.one_in(3) || (crowd > 1 && dice.one_in(2));
  by_queue = dice.one_in(3);
  express = dice.one_in(4);
  strict = dice.one_in(2);
  strict_per_queue = dice.one_in(12);
  formula = dice.one_in(4);
  depth = dice.one_of({0, 1, 1, 2, 6});
  max_job_check = dice.one_in(12) ? 1 + dice.below(job_count) : 0;
  max_wait = dice.one_in(4) ? 10'000 : 0;
  shares = dice.one_of({Shares::none, Shares::flat, Shares::flat, Shares::tree});
  reserve = shares == Shares::flat ? dice.one_of({0, 0, 50, 75}) : 0;
  for (const char* name : {"walltime", "priority", "mem", "ncpus"}) {
    if (dice.one_in(3)) {
      keys.push_back({name, dice.one_in(2)});
    }
  }
  if (dice.one_in(5)) {
    dedicated = Window{monday_10am + hour, monday_10am + 2 * hour};
  }
  for (int group = 1 + dice.below(3 * crowd); group > 0; --group) {
    const auto index = static_cast<int>(group_shares.size());
    group_shares.push_back(1 + dice.below(2));
    for (int user = 1 + dice.below(4 * crowd); user > 0; --user) {
      users.push_back({"g" + std::to_string(index) + "-" + std::to_string(user), index,
                       dice.one_of({0.25, 1.0, 1.0, 2.0}), 1 + dice.below(2),
                       dice.one_of({1.0, 1.0, 4.0, 9.0})});
    }
  }
  for (int pool = dice.one_of({1, 1, 2}); pool > 0; --pool) {
    pools.push_back({.ncpus = dice.one_of({16, 29, 64, 200}),
                     .mem_kb = dice.one_of<std::int64_t>({unlimited, 24 << 20}),
                     .ngpus = dice.one_of<std::int64_t>({unlimited, 3})});
  }
  for (int queue = 1 + dice.below(5 * crowd); queue > 0; --queue) {
    queues.push_back({.pool = static_cast<std::uint32_t>(dice.below(pools.size())),
                      .priority = dice.one_of({0, 0, 0, 150, 150, 200}),
                      .backfill_depth = dice.one_in(6) ? dice.below(3) : Queue::unset_depth,
                      .flags = dice.one_in(12) ? Queue::stopped : 0});
  }
  const int narrow_one_in = dice.one_of({2, 2, 12});
  for (int job = 0; job < job_count; ++job) {
    jobs.push_back(random_job(dice, *this, narrow_one_in));
  }
  for (int running = dice.below(5); running > 0; --running) {
    Job& job = jobs[dice.below(jobs.size())];
    job.state = JobState::running;
    job.start_time = monday_10am - dice.below(2000);
  }
}

std::string Scenario::config() const {
  std::vector<std::string> key_texts;
  for (const Key& key : keys) {
    key_texts.push_back(quoted(key.name + (key.high ? " high" : " low")));
  }
  std::string text = flag("round_robin", round_robin) + flag("by_queue", by_queue) +
                     flag("express_queues", express) + flag("strict_ordering", strict) +
                     flag("strict_per_queue", strict_per_queue) + setting("backfill_depth", depth) +
                     setting("max_job_check", max_job_check) +
                     setting("max_wait_seconds", max_wait) + "sort_keys = " + list(key_texts);
  if (formula) {
    text += "formula = " + quoted(formula_text) + ";\n";
  }
  if (dedicated) {
    text += R"(dedicated_windows = ({ start = "2027-01-04 11:00"; end = "2027-01-04 12:00"; });)";
  }
  if (shares != Shares::none) {
    text += R"(fair_share = "p"; policies = ({ name = "p"; )" + policy_keys(*this) + "});\n";
  }
  return text;
}

std::unique_ptr<Cluster> Scenario::cluster() const {
  auto made = std::make_unique<Cluster>(config(), 0, std::vector<std::string>{});
  made->pools = pools;
  for (Queue queue : queues) {
    queue.name = made->names.intern("Q" + std::to_string(made->queues.size()));
    made->queues.push_back(queue);
  }
  for (Job job : jobs) {
    job.user = made->names.intern(users[job.user].name);
    made->add(std::to_string(made->jobs.size())) = job;
  }
  made->seeds = UsageSeeds{.as_of = made->now};
  for (const User& user : users) {
    made->seeds->entries.push_back({user.name, user.usage});
  }
  return made;
}

}  // namespace runorder::test_support
