#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <ostream>
#include <random>
#include <tuple>

#include "hooks/common/job_key.h"
#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/ordering/commands.h"
#include "hooks/harness/ordering/cycle_report.h"
#include "hooks/harness/text/json_writer.h"
#include "hooks/harness/text/table.h"

namespace runorder::harness {
namespace {

using Clock = std::chrono::steady_clock;

// Replaces 1% of the queued jobs with new ones, so that no call can live off the one before.
class Turnover {
 public:
  explicit Turnover(Snapshot& snapshot) : snapshot_(snapshot) {
    for (std::uint32_t row = 0; row < snapshot.jobs.size(); row = snapshot.next_job(row)) {
      if (snapshot.jobs[row].state == RUNORDER_JOB_QUEUED) queued_.push_back(row);
    }
    std::ranges::shuffle(queued_, random_);
  }

  void operator()() {
    for (std::size_t left = (queued_.size() + 99) / 100; left > 0; --left) {
      replace(queued_[replaced_++ % queued_.size()]);
    }
  }

 private:
  // The newcomer is like another queued job, which keeps the mix of jobs as it was.
  void replace(std::uint32_t first_row) {
    runorder_job newcomer = snapshot_.jobs[queued_[random_() % queued_.size()]];
    newcomer.id = random_();
    newcomer.submit_time = snapshot_.now;
    newcomer.eligible_time = 0;
    for (std::uint32_t row = first_row, end = snapshot_.next_job(row); row < end; ++row) {
      newcomer.queue = snapshot_.jobs[row].queue;
      snapshot_.jobs[row] = newcomer;
      newcomer.flags |= RUNORDER_JOB_ALTERNATIVE;
    }
  }

  Snapshot& snapshot_;
  std::mt19937_64 random_{host::job_key("the same turnover in every run")};
  std::vector<std::uint32_t> queued_;
  std::size_t replaced_ = 0;
};

// What a plain scheduler does each cycle: one std::sort of pointers to the queued jobs, by share
// score, priority and queue time. Each share has an arbitrary score of its own.
class PlainSort {
 public:
  explicit PlainSort(const Snapshot& snapshot) : snapshot_(snapshot) {
    for (const runorder_job& job : snapshot.jobs) {
      while (scores_.size() <= share_of(job)) {
        scores_.push_back(static_cast<double>(host::job_key(std::to_string(scores_.size()))));
      }
    }
  }

  void gather() {
    jobs_.clear();
    for (const runorder_job& job : snapshot_.jobs) {
      if (job.state == RUNORDER_JOB_QUEUED) jobs_.push_back(&job);
    }
  }

  void sort() {
    std::sort(jobs_.begin(), jobs_.end(), [this](const runorder_job* a, const runorder_job* b) {
      return std::tie(scores_[share_of(*a)], b->priority, a->submit_time) <
             std::tie(scores_[share_of(*b)], a->priority, b->submit_time);
    });
  }

 private:
  static runorder_name share_of(const runorder_job& job) {
    return job.share != 0 ? job.share : job.user;
  }

  const Snapshot& snapshot_;
  std::vector<double> scores_;
  std::vector<const runorder_job*> jobs_;
};

// As many calls as fit in about half a second, within these bounds.
double median_ms(const std::function<void()>& prepare, const std::function<void()>& call) {
  constexpr std::size_t fewest_calls = 5;
  constexpr std::size_t most_calls = 51;
  const auto deadline = Clock::now() + std::chrono::milliseconds(500);
  std::vector<Clock::duration> times;
  while (times.size() < fewest_calls || (times.size() < most_calls && Clock::now() < deadline)) {
    prepare();
    const auto start = Clock::now();
    call();
    times.push_back(Clock::now() - start);
  }
  std::ranges::sort(times);
  return std::chrono::duration<double, std::milli>(times[times.size() / 2]).count();
}

struct Figures {
  std::size_t jobs = 0;
  std::uint32_t started = 0;
  std::uint32_t ranked = 0;
  double cycle_ms = 0;
  double order_ms = 0;
  double sort_ms = 0;
};

Figures measure(host::Instance& instance, Snapshot& snapshot) {
  Figures figures{.jobs = snapshot.jobs.size()};
  PlainSort baseline(snapshot);
  figures.sort_ms = median_ms([&] { baseline.gather(); }, [&] { baseline.sort(); });

  const runorder_cycle cycle = snapshot.cycle();
  // The ranking comes first, since it leaves no starts behind for the other call to count.
  figures.ranked = instance.run(cycle, RUNORDER_MODE_RANK).order_count;
  figures.started = instance.run(cycle, RUNORDER_MODE_STARTS).started_count;
  Turnover turnover(snapshot);
  figures.cycle_ms =
      median_ms(std::ref(turnover), [&] { instance.run(cycle, RUNORDER_MODE_STARTS); });
  figures.order_ms =
      median_ms(std::ref(turnover), [&] { instance.run(cycle, RUNORDER_MODE_RANK); });
  return figures;
}

void bench(const Arguments& arguments, std::ostream& out) {
  host::Instance instance = open_instance(arguments, RUNORDER_OPEN_READ_ONLY);
  Snapshot snapshot = load_snapshot(arguments, instance);
  const Figures figures = measure(instance, snapshot);
  if (arguments.has("json")) {
    JsonWriter json(out);
    json.begin_object().field("cycle_ms", figures.cycle_ms).field("order_ms", figures.order_ms);
    json.field("started", figures.started).field("ranked", figures.ranked);
    json.field("jobs", figures.jobs).field("sort_ms", figures.sort_ms).end_object();
    return;
  }
  Table table({{fmt::format("WORK ON {} JOBS", figures.jobs)},
               {"MEDIAN MS", Align::right},
               {"SORTS", Align::right}});
  const auto add = [&](const std::string& work, double ms) {
    table.add({work, fmt::format("{:.4f}", ms), fmt::format("{:.2f}", ms / figures.sort_ms)});
  };
  add(fmt::format("a cycle that starts {}", figures.started), figures.cycle_ms);
  add(fmt::format("the ranking of {}", figures.ranked), figures.order_ms);
  add("one std::sort of the queued jobs", figures.sort_ms);
  table.print(out);
}

}  // namespace

Command bench_command() {
  return {
      .name = "bench",
      .summary = "Time a cycle and a full ranking beside one std::sort",
      .example = "runorder bench --config site.conf snapshot.json",
      .options = {config_option(), json_option(), plugin_option()},
      .operands = {{"SNAPSHOT"}},
      .run = bench,
  };
}

}  // namespace runorder::harness
