#include "core/engine.h"

#include <fmt/core.h>

#include "core/cycle/intake.h"
#include "core/cycle/queue_planner.h"
#include "core/cycle/walk/ranking.h"
#include "core/cycle/walk/walk.h"
#include "core/explain/explainer.h"
#include "core/model/input_check.h"
#include "core/model/input_error.h"

namespace runorder {

struct Engine::Parts {
  enum class Phase : std::uint8_t { no_cycle, walking, ended };

  Parts(Config config, Names& names) : site(std::move(config), names) {}

  // The cycle stays over unless the step returns.
  template <typename Step>
  void step(const char* call, Step take) {
    if (phase != Phase::walking) {
      throw InputError(fmt::format("{}() needs a cycle in progress; call begin() first", call));
    }
    phase = Phase::no_cycle;
    take();
    phase = Phase::walking;
  }

  void open_cycle(CycleInput input, Mode mode) {
    phase = Phase::no_cycle;
    check_input(input, site.names);
    cycle.input = std::move(input);
    cycle.mode = mode;
    cycle.name_count = site.names.size();
    cycle.period = cycle.hours.begin(cycle.input.now);
    cycle.rules = &site.config.rules[cycle.period.period];
    queue_planner.plan(cycle);
    take_in_jobs(cycle);
    judge.begin();
    walk.begin();
  }

  CycleResult close_cycle() {
    phase = Phase::ended;
    explainer.begin();
    const Time now = cycle.input.now;
    const std::size_t rows = cycle.input.jobs.size();
    CycleResult result{
        .period = cycle.period.period,
        .period_end = cycle.period.end,
        .next_change = std::min(cycle.period.end, cycle.hours.terms_at(now, {}).dedicated_change),
        .order = {cycle.order.data(), cycle.order_count},
        .started = cycle.started,
        .top_jobs = cycle.top_jobs,
        .reasons = {cycle.reasons.data(), rows},
        .malformed_count = cycle.malformed_count,
        .first_malformed = cycle.first_malformed,
        .formula_failures = cycle.lineup.keys().formula_failures(),
        .first_formula_failure = cycle.lineup.keys().first_formula_failure()};
    if (cycle.mode == Mode::rank) {
      result.hold_back = {cycle.hold_back.data(), rows};
    }
    for (const auto& policy : site.policies) {
      result.clock_behind_seconds =
          std::max(result.clock_behind_seconds, policy->clock_behind(now));
    }
    return result;
  }

  Explainer& explainer_for(JobIndex job) {
    if (phase != Phase::ended) {
      throw InputError("there is no ended cycle to ask about; call run(), or end(), first");
    }
    if (job >= cycle.input.jobs.size()) {
      throw InputError(
          fmt::format("there is no job {}: the cycle had {} jobs", job, cycle.input.jobs.size()));
    }
    return explainer;
  }

  Policy& policy_at(PolicyIndex policy) const {
    if (policy >= site.policies.size()) {
      throw InputError(fmt::format("there is no policy {}", policy));
    }
    return *site.policies[policy];
  }

  void require_no_cycle() const {
    if (phase == Phase::walking) {
      throw InputError("usage cannot change during a cycle; call end() first");
    }
  }

  Site site;
  CycleState cycle{site};
  QueuePlanner queue_planner;
  Judge judge{cycle};
  Walk walk{cycle, judge};
  Explainer explainer{cycle};
  Phase phase = Phase::no_cycle;
};

Engine::Engine(Config config, Names& names, const SavedState& state)
    : parts_(std::make_unique<Parts>(std::move(config), names)) {
  parts_->site.restore(state);
}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

const Config& Engine::config() const { return parts_->site.config; }

CycleResult Engine::run(CycleInput input, Mode mode) {
  parts_->open_cycle(std::move(input), mode);
  if (mode == Mode::rank) {
    rank_all(parts_->cycle, parts_->judge);
    return parts_->close_cycle();
  }
  Walk& walk = parts_->walk;
  for (JobIndex job = walk.next(); job != no_job; job = walk.next()) {
    const bool is_refused = (parts_->cycle.input.jobs[job].flags & Job::reject) != 0;
    walk.report(is_refused ? Outcome::rejected : Outcome::started);
  }
  return parts_->close_cycle();
}

void Engine::begin(CycleInput input, Mode mode) {
  if (mode == Mode::rank) {
    parts_->phase = Parts::Phase::no_cycle;
    throw InputError("a ranking takes no outcomes; ask for it with run()");
  }
  parts_->open_cycle(std::move(input), mode);
  parts_->phase = Parts::Phase::walking;
}

JobIndex Engine::next() {
  JobIndex job = no_job;
  parts_->step("next", [&] {
    if (parts_->walk.awaits_report()) {
      throw InputError("next() was called twice; report() the outcome of each job that it gives");
    }
    job = parts_->walk.next();
  });
  return job;
}

void Engine::report(Outcome outcome) {
  parts_->step("report", [&] {
    if (!parts_->walk.awaits_report()) {
      throw InputError("report() has no job to report on; call it once for each job from next()");
    }
    parts_->walk.report(outcome);
  });
}

CycleResult Engine::end() {
  parts_->step("end", [] {});
  return parts_->close_cycle();
}

bool Engine::in_cycle() const { return parts_->phase == Parts::Phase::walking; }

std::string Engine::describe(JobIndex job) { return parts_->explainer_for(job).describe(job); }

std::string Engine::explain(JobIndex job) { return parts_->explainer_for(job).explain(job); }

std::vector<ShareReport> Engine::shares(PolicyIndex policy, Time now) const {
  check_time("now", now);
  return parts_->policy_at(policy).report(now);
}

SavedState Engine::state() const { return parts_->site.save(); }

void Engine::restore(const SavedState& state) {
  parts_->require_no_cycle();
  parts_->site.restore(state);
}

void Engine::set_usage(PolicyIndex policy, std::string_view share, double amount, Time now) {
  parts_->require_no_cycle();
  check_time("now", now);
  check_usage(share, amount);
  parts_->policy_at(policy).set_usage(share, amount, now);
}

}  // namespace runorder
