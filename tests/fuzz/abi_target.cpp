// A host that makes any calls, with any values in tables that are really there.
#include <runorder.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "tests/fuzz/targets.h"

namespace runorder::fuzz {
namespace {

constexpr std::array configurations{
    "",
    R"(round_robin = true; round_robin_resume = true; strict_ordering = true; backfill_depth = 2;
       set_aside_after = 1; fair_share = "p";
       policies = ( { name = "p"; compute_reservation = 50; charge = { cpu = 1; gpu = 4; };
                      shares = ( { id = "a*"; weight_factor = 0.5; },
                                 { id = "b"; users = ["c"]; } ); } );)",
    R"(fair_share = "p"; site_resources = ["c"]; max_wait_seconds = 100; strict_ordering = true;
       formula = "c / ngpus + fairshare_factor"; sort_keys = ["walltime low", "c high"];
       policies = ( { name = "p"; kind = "tree"; decay_seconds = 50; unknown_shares = 1;
                      usage = "charge * walltime + c";
                      tree = ( { name = "b"; shares = 2; }, { name = "c"; shares = 0; },
                               { name = "a1"; parent = "b"; shares = 1; } ); } );)",
    R"(timezone = "UTC"; prime_hours = { weekday = "06:00-10:05"; }; by_queue = true;
       strict_ordering = true; backfill_depth = 3; backfill_prime = true; express_queues = true;
       express_priority = 2; max_job_check = 9; prime_queue_prefix = "a1";
       dedicated_queue_prefix = "b";
       dedicated_windows = ( { start = "2027-01-04 10:10"; end = "2027-01-04 10:20"; } );
       queues = ( { name = "a2"; fair_share = "p"; } );
       policies = ( { name = "p"; share_by = "group_user"; share_decay_seconds = 0; } );)",
    R"(strict_per_queue = true; by_queue = true; fair_share = "p"; max_wait_seconds = 60;
       policies = ( { name = "p"; share_by = "account"; share_decay_seconds = 60; } );)",
};

constexpr std::array<std::string_view, 6> names{"a1", "a2", "b", "c", "unknown", "\xff\n"};

// Mostly small and likely values, now and then one at an edge; zeros once the bytes run out.
class Choices {
 public:
  explicit Choices(std::string_view bytes) : bytes_(bytes) {}

  bool are_used_up() const { return bytes_.empty(); }
  std::uint32_t below(std::size_t count) {
    const auto byte = static_cast<unsigned char>(bytes_.empty() ? 0 : bytes_.front());
    bytes_.remove_prefix(bytes_.empty() ? 0 : 1);
    return static_cast<std::uint32_t>(byte % count);
  }
  template <typename Number>
  void fill(Number& number, std::uint32_t usual_count, std::int64_t from = 0,
            std::int64_t step = 1) {
    const std::uint32_t byte = below(256);
    number = static_cast<Number>(byte < 252 ? from + byte % usual_count * step : edge());
  }
  double real() {
    constexpr std::array edges{-1.0, 1e-320, 1e15, 1e30, 1e308, double{NAN}, double{INFINITY}};
    const std::uint32_t byte = below(256);
    return byte < 249 ? byte : edges.at(byte - 249);
  }

 private:
  std::int64_t edge() {
    const std::uint64_t power = std::uint64_t{1} << below(64);
    return static_cast<std::int64_t>(below(4) == 3 ? -power : power - below(2));
  }

  std::string_view bytes_;
};

class Host {
 public:
  explicit Host(std::string_view bytes) : choose_(bytes), instance_(nullptr, api_.close) {
    const runorder_options options{
        .size = sizeof options,
        .config_text = configurations.at(choose_.below(configurations.size())),
        .log = [](void*, int, const char* line) { require(*line != '\0', "a log line has text"); }};
    runorder_instance* instance = nullptr;
    require(api_.open(&options, &instance, nullptr, 0) == RUNORDER_OK, "the configuration opens");
    instance_.reset(instance);
    for (const std::string_view name : names) {
      api_.register_name(instance, name.data(), name.size(), &handles_.emplace_back());
    }
    api_.register_name(instance, "c", 1, &resource_);
  }

  void make_calls() {
    while (!choose_.are_used_up()) {
      const runorder_status status = make_call();
      require(status == RUNORDER_OK || status == RUNORDER_BAD_CALL, "a call works or is refused");
    }
  }

 private:
  runorder_status make_call() {
    runorder_instance* const instance = instance_.get();
    const char* text = nullptr;
    std::uint32_t job = 0;
    switch (choose_.below(12)) {
      case 0:
      case 1:
      case 2:
        return checked(api_.run(instance, new_cycle(), mode(), &result_));
      case 3:
        return api_.begin(instance, new_cycle(), mode());
      case 4:
      case 5:
        api_.next(instance, &job);
        return api_.report(instance, static_cast<runorder_outcome>(choose_.below(4)));
      case 6:
        return checked(api_.end(instance, &result_));
      case 7:
        return api_.describe_job(instance, choose_.below(jobs_.size() + 1), &text);
      case 8:
        return api_.explain_job(instance, choose_.below(jobs_.size() + 1), &text);
      case 9:
        return api_.reload(instance);
      case 10: {
        const runorder_usage_change change{"p", choose_.below(8) == 0 ? nullptr : name_text(),
                                           choose_.real()};
        return api_.set_usage(instance, cycle_.now, &change, 1, sizeof change);
      }
      default:
        return list_shares();
    }
  }

  runorder_status list_shares() {
    bool is_sound = true;
    const auto check = [](void* sound, const runorder_share* share) {
      *static_cast<bool*>(sound) &= std::isfinite(share->usage) && share->history >= 0 &&
                                    share->total >= 0 && !std::isnan(share->score);
    };
    const runorder_status status = api_.list_shares(instance_.get(), cycle_.now, check, &is_sound);
    require(is_sound, "usage is a number and not negative");
    return status;
  }

  runorder_status checked(runorder_status status) const {
    if (status != RUNORDER_OK) return status;
    std::vector<bool> is_ordered(jobs_.size());
    for (const std::uint32_t job : std::span(result_.order, result_.order_count)) {
      require(job < jobs_.size() && !is_ordered[job], "the order has each job at most once");
      is_ordered[job] = true;
    }
    for (const std::uint32_t job : std::span(result_.started, result_.started_count)) {
      require(job < jobs_.size() && is_ordered[job] && jobs_[job].state == RUNORDER_JOB_QUEUED &&
                  result_.reasons[job] == RUNORDER_REASON_STARTED,
              "a job that starts was queued, and is in the order");
    }
    for (const std::uint8_t reason : std::span(result_.reasons, jobs_.size())) {
      require(std::string_view(api_.reason_code(reason)) != "unknown", "each job has a reason");
    }
    return status;
  }

  runorder_mode mode() { return static_cast<runorder_mode>(choose_.below(3)); }
  const char* name_text() { return names.at(choose_.below(names.size())).data(); }
  runorder_name name() {
    const std::uint32_t byte = choose_.below(256);
    return byte == 255 ? UINT32_MAX : byte > 230 ? 0 : handles_[byte % handles_.size()];
  }

  void fill_job(runorder_job& job) {
    constexpr std::array<std::uint32_t, 8> states{0, 0, 0, 1, 1, 2, 3, 4};
    choose_.fill(job.state, states.size());
    if (job.state < states.size()) job.state = states.at(job.state);
    choose_.fill(job.id, 32);
    choose_.fill(job.submit_time, 30, now_ - 300, 10);
    choose_.fill(job.eligible_time, 2, 0, now_ - 70);
    choose_.fill(job.start_time, 30, now_ - 280, 10);
    choose_.fill(job.end_time, 30, now_ - 100, 5);
    choose_.fill(job.walltime_seconds, 20, 0, 50);
    choose_.fill(job.cput_seconds, 3, 0, 100);
    choose_.fill(job.mem_kb, 5);
    choose_.fill(job.ncpus, 9);
    choose_.fill(job.ngpus, 2);
    choose_.fill(job.priority, 3, -1);
    choose_.fill(job.submit_rank, 2);
    choose_.fill(job.queue, static_cast<std::uint32_t>(queues_.size()));
    job.flags = choose_.below(3) == 2 ? choose_.below(17) : 0;
    job.charge = choose_.real();
    job.user = name();
    job.group = job.account = job.share = name();
  }

  // Fresh vectors of the exact size, so that a sanitizer sees any stray or late read.
  const runorder_cycle* new_cycle() {
    now_ += (static_cast<std::int64_t>(choose_.below(100)) - 20) * 10;
    pools_ = std::vector<runorder_pool>(1 + choose_.below(2));
    for (runorder_pool& pool : pools_) {
      choose_.fill(pool.ncpus, 24, -1);
      choose_.fill(pool.mem_kb, 12, -1);
      choose_.fill(pool.ngpus, 4, -1);
    }
    queues_ = std::vector<runorder_queue>(1 + choose_.below(4));
    for (std::size_t index = 0; runorder_queue & queue : queues_) {
      queue.name = handles_[index++];
      choose_.fill(queue.pool, static_cast<std::uint32_t>(pools_.size()));
      choose_.fill(queue.priority, 3);
      choose_.fill(queue.backfill_depth, 3, -1);
      queue.flags = choose_.below(8) == 7 ? RUNORDER_QUEUE_STOPPED : 0;
    }
    jobs_ = std::vector<runorder_job>(choose_.below(choose_.below(8) == 0 ? 200 : 24));
    values_ = std::vector<double>(jobs_.size());
    for (runorder_job& job : jobs_) fill_job(job);
    for (double& value : values_) value = choose_.real();
    seed_ = {name_text(), choose_.real()};
    describe_tables();
    return &cycle_;
  }

  void describe_tables() {
    cycle_ = {.size = sizeof cycle_,
              .pool_size = sizeof(runorder_pool),
              .queue_size = sizeof(runorder_queue),
              .job_size = sizeof(runorder_job),
              .pools = pools_.data(),
              .queues = queues_.data(),
              .jobs = jobs_.data(),
              .pool_count = static_cast<std::uint32_t>(pools_.size()),
              .queue_count = static_cast<std::uint32_t>(queues_.size()),
              .job_count = static_cast<std::uint32_t>(jobs_.size()),
              .resource_count = choose_.below(2),
              .resource_names = &resource_,
              .resource_values = values_.data(),
              .usage_seeds = &seed_,
              .usage_seed_count = 1,
              .has_usage_seeds = choose_.below(4) / 3};
    choose_.fill(cycle_.now, 1, now_);
    choose_.fill(cycle_.usage_as_of, 20, now_ - 150, 10);
  }

  const runorder_api& api_ = *runorder_get_api(RUNORDER_ABI_MAJOR);
  Choices choose_;
  std::unique_ptr<runorder_instance, void (*)(runorder_instance*)> instance_;
  std::vector<runorder_name> handles_;
  runorder_name resource_ = 0;
  std::int64_t now_ = 1'799'056'800;
  std::vector<runorder_pool> pools_;
  std::vector<runorder_queue> queues_;
  std::vector<runorder_job> jobs_;
  std::vector<double> values_;
  runorder_usage_seed seed_{};
  runorder_cycle cycle_{};
  runorder_result result_{.size = sizeof(runorder_result)};
};

}  // namespace

void call_abi(std::string_view bytes) { Host(bytes).make_calls(); }

}  // namespace runorder::fuzz
