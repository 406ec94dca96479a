#include "core/explain/explainer.h"

#include <fmt/core.h>

#include "core/cycle/prices.h"
#include "core/explain/comparison.h"
#include "core/explain/reason_text.h"
#include "core/explain/wording.h"
#include "core/text/printable.h"

namespace runorder {
namespace {

ShareId share_of(const CycleState& cycle, JobIndex job) {
  const QueuePlan& queue = cycle.queue_of(job);
  return queue.policy == nullptr ? 0 : queue.policy->share_of(cycle.input.jobs[job], queue.name);
}

}  // namespace

std::string Explainer::describe(JobIndex job) {
  return reason_sentence(cycle_, standings_.of(job));
}

// The walk keeps no scores of earlier turns; they are worked out again for whoever asks.
void Explainer::replay_charges(std::uint32_t until_position) {
  for (const auto& policy : cycle_.site.policies) {
    policy->rewind();
  }
  auto top_job = cycle_.top_jobs.begin();
  for (const JobIndex job : std::span(cycle_.order.data(), until_position)) {
    const bool is_top_job = top_job != cycle_.top_jobs.end() && top_job->job == job;
    top_job += is_top_job ? 1 : 0;
    const bool counts = cycle_.prices_every_job()
                            ? cycle_.prices[job] != no_price
                            : is_top_job || cycle_.reasons[job] == Reason::started;
    const JobIndex charged_row = cycle_.alternatives.charged_row(job);
    Policy* const policy = cycle_.queue_of(job).policy;
    if (counts && policy != nullptr && (charged_row == no_job || charged_row == job)) {
      policy->charge_job(share_of(cycle_, job), job);
    }
  }
}

// The positions of the nearest earlier job of another lane, of another share, and of its own share:
// each of them is ahead by a different rule. A job of another pool takes nothing from this one.
std::vector<std::uint32_t> Explainer::rivals_of(JobIndex job, std::uint32_t before) const {
  enum Kind : std::uint8_t { other_lane, other_share, own_share, kinds };
  const QueuePlan& queue = cycle_.queue_of(job);
  const ShareId share = share_of(cycle_, job);
  std::array<bool, kinds> found{};
  std::vector<std::uint32_t> rivals;
  while (before-- > 0 && rivals.size() < kinds) {
    const JobIndex rival = cycle_.order[before];
    const QueuePlan& its_queue = cycle_.queue_of(rival);
    if (its_queue.pool != queue.pool || cycle_.alternatives.are_one_job(job, rival)) {
      continue;
    }
    Kind kind = other_lane;
    if (its_queue.lane == queue.lane) {
      const bool is_own = its_queue.policy == queue.policy && share_of(cycle_, rival) == share;
      kind = is_own ? own_share : other_share;
    }
    if (!std::exchange(found[kind], true)) {
      rivals.push_back(before);
    }
  }
  return rivals;
}

std::string Explainer::place_line(const JobStanding& standing) const {
  const char* const verb = cycle_.mode == Mode::rank ? "ranked" : "tried";
  const std::string place =
      standing.position
          ? fmt::format("{} of {} {}", *standing.position + 1, cycle_.order_count, verb)
          : fmt::format("not among the {} {}", wording::count(cycle_.order_count, "job"), verb);
  const auto [period, end] = cycle_.period;
  return fmt::format("Place: {}, in {}{}", place, wording::queue(cycle_, standing.job),
                     end == never
                         ? ""
                         : fmt::format(", under the rules of {} (until {})",
                                       wording::period(period), wording::time(cycle_, end)));
}

std::string Explainer::share_line(JobIndex job) {
  const Policy* const policy = cycle_.queue_of(job).policy;
  if (policy == nullptr) {
    return {};
  }
  replay_charges(0);
  const ShareId share = share_of(cycle_, job);
  std::string line =
      fmt::format("Share: {} in policy {}; the cycle began with its score at {}",
                  policy->name_of(share), policy->config().name, policy->show_score(share));
  std::optional<ShareId> lowest;
  for (const RunOwner& owner : cycle_.lineup.owners()) {
    if (owner.policy == policy && owner.share != share &&
        (!lowest || policy->score(owner.share) < policy->score(*lowest))) {
      lowest = owner.share;
    }
  }
  if (lowest) {
    line += fmt::format(", and the lowest of the other waiting shares, {}, at {}",
                        policy->name_of(*lowest), policy->show_score(*lowest));
  }
  return line;
}

std::string Explainer::overdue_line(const JobStanding& standing) const {
  const Rules& rules = *cycle_.rules;
  if (rules.max_wait_seconds == 0 || standing.reason == Reason::never_fits) {
    return {};
  }
  const Time due = eligible_since(cycle_.input.jobs[standing.job]) + rules.max_wait_seconds;
  const std::string start =
      fmt::format("Longest wait ({}): ", wording::duration(rules.max_wait_seconds));
  if (due > cycle_.input.now) {
    return fmt::format("{}it will be overdue at {}", start, wording::time(cycle_, due));
  }
  std::string outcome = "so it goes first and may use the reserve";
  if (!standing.is_overdue) {
    outcome =
        fmt::format("but its owner's running and older overdue jobs already take {}% of the pool",
                    rules.max_wait_user_percent);
  } else if (standing.planned_start) {
    outcome = "so it goes first, gets a planned start and may use the reserve";
  }
  return fmt::format("{}overdue since {}, {}", start, wording::time(cycle_, due), outcome);
}

std::string Explainer::explain(JobIndex job) {
  const JobStanding standing = standings_.of(job);
  std::string text;
  // Names are their owners' choice, and must not be able to add a line.
  const auto add_line = [&](const std::string& line) {
    text += line.empty() ? "" : printable(line) + ".\n";
  };
  add_line(wording::job(cycle_, job) + ": " + describe(job));
  std::string remedies = remedy(cycle_, standing);

  if (traits_of(standing.reason).kind != ReasonKind::left_out) {
    add_line(place_line(standing));
    std::uint32_t before = standing.position.value_or(cycle_.order_count);
    if (standing.reason == Reason::strict_order) {
      const JobIndex blocker = cycle_.blocker_of(cycle_.queue_of(job));
      add_line(fmt::format("Blocked by {}: {}", wording::job(cycle_, blocker), describe(blocker)));
      before = standings_.of(blocker).position.value_or(0) + 1;
    }
    // A job that was sifted out as unable to start has no place to compare.
    const bool has_place = standing.position || !is_obstacle(cycle_.reasons[job]);
    std::string for_a_place;
    for (const std::uint32_t position : rivals_of(job, has_place ? before : 0)) {
      replay_charges(position);
      const JobStanding rival = standings_.of(cycle_.order[position]);
      const Comparison comparison = compare(cycle_, rival, standing);
      add_line(fmt::format("Behind {}: {}", wording::job(cycle_, rival.job), comparison.rule));
      if (for_a_place.find(comparison.remedy) == std::string::npos) {
        for_a_place += (for_a_place.empty() ? "" : ", or ") + comparison.remedy;
      }
    }
    if (!for_a_place.empty() && standing.reason != Reason::started) {
      remedies += (remedies.empty() ? "" : "; for an earlier place, ") + for_a_place;
    }
    add_line(share_line(job));
    add_line(overdue_line(standing));
  }
  if (!remedies.empty()) {
    add_line("What would move it: " + remedies);
  }
  return text;
}

}  // namespace runorder
