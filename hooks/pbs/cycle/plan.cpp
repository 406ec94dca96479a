#include "hooks/pbs/cycle/plan.h"

#include <algorithm>
#include <optional>

#include "hooks/pbs/cluster/indices.h"
#include "hooks/pbs/cycle/ranks.h"

namespace runorder::pbs {
namespace {

// What a job should carry. What is unset stays as it is.
struct Wish {
  std::optional<bool> hold_back;
  std::optional<std::int64_t> rank;
  std::optional<std::int64_t> cap;  // unset: the owner's
  bool gives_up_top_slot = false;
};

class Planner {
 public:
  Planner(const Cluster& cluster, const Verdicts& verdicts, const PlanOptions& options)
      : cluster_(cluster),
        verdicts_(verdicts),
        options_(options),
        rules_(options.rules),
        pbs_backfills_(options.pbs_is_strict && backfill_depth(cluster.server) > 0),
        // PBS plans node by node, and needs no job rewritten to stop at the top job. But it knows
        // of no reserve, and would give that to the top job.
        pbs_keeps_order_(options.pbs_is_strict && rules_.strict_ordering == 1 &&
                         backfill_depth(cluster.server) == rules_.backfill_depth &&
                         rules_.has_reserve == 0),
        wishes_(cluster.jobs.size()) {}

  Plan plan() {
    decide_holds();
    choose_window();
    for (const Verdict* verdict : window_) cap_array(*verdict);
    if (options_.pbs_is_strict && !pbs_backfills_) put_starts_first();
    rank_window();
    list_offers();
    list_alterations();
    return std::move(plan_);
  }

 private:
  Wish& wish(const Job* job) {
    return wishes_[static_cast<std::size_t>(job - cluster_.jobs.data())];
  }
  bool is_held(const Verdict& verdict) { return wish(verdict.job).hold_back.value_or(false); }

  bool needs_hold(const Verdict& verdict) {
    // Others have been given its room. One job of each kind is enough to learn when PBS has a place
    // for it, and more could take the reserve.
    if (verdict.is_passed_over && rules_.has_reserve != 0) {
      return !probed_kinds_.insert(verdict.job->kind).second;
    }
    // max_job_check is there to shorten cycles, which holding every later job back would not do.
    if (verdict.reason == RUNORDER_REASON_CHECK_LIMIT && rules_.has_reserve == 0) return false;
    const bool waits_in_order = verdict.reason == RUNORDER_REASON_STRICT_ORDER ||
                                verdict.reason == RUNORDER_REASON_DELAYS_TOP_JOB;
    return verdict.hold_back && verdict.starts == 0 && !(waits_in_order && pbs_keeps_order_);
  }

  void decide_holds() {
    for (const auto* list : {&verdicts_.ranked, &verdicts_.unranked}) {
      for (const Verdict& verdict : *list) {
        if (verdict.reason == RUNORDER_REASON_HELD ||
            verdict.reason == RUNORDER_REASON_QUEUE_STOPPED) {
          continue;  // PBS will not start it anyway
        }
        wish(verdict.job).hold_back = needs_hold(verdict);
        if (is_held(verdict)) ++plan_.held_back;
      }
    }
    // Even with none held, a job submitted after we looked must wait until we have seen it.
    plan_.holds_in_force = plan_.held_back > 0 || options_.bars_new_jobs ||
                           (rules_.strict_ordering == 1 && !pbs_keeps_order_);
  }

  void choose_window() {
    std::size_t spare = options_.window;
    for (const Verdict& verdict : verdicts_.ranked) {
      if (is_held(verdict)) continue;
      if (verdict.starts == 0 && !verdict.is_top_job) {
        if (spare == 0) continue;
        --spare;
      }
      window_.push_back(&verdict);
    }
  }

  // An uncapped array would take all the room that there is when its turn comes.
  void cap_array(const Verdict& verdict) {
    const Array* array = verdict.job->array.get();
    if (array == nullptr) return;
    const bool is_probe = verdict.is_passed_over && rules_.has_reserve != 0;
    const std::int64_t allowed = is_probe ? 1 : std::max<std::int64_t>(verdict.starts, 1);
    const bool takes_turns =
        verdicts_.ranked.size() > 1 && (rules_.fair_share != 0 || rules_.round_robin != 0);
    const bool is_restricted = is_probe || (verdict.has_held_row && !pbs_keeps_order_);
    if (allowed >= array->queued || !(takes_turns || is_restricted)) return;
    if (array->running + allowed >= array->cap.owners_limit()) return;
    Wish& wanted = wish(verdict.job);
    wanted.cap = array->running + allowed;
    wanted.gives_up_top_slot =
        pbs_backfills_ && verdict.starts > 0 && !verdict.is_top_job && !verdict.is_passed_over;
  }

  bool stops_at_its_limit(const Verdict& verdict) {
    const Array* array = verdict.job->array.get();
    return array != nullptr && verdict.starts > 0 && verdict.starts < array->queued;
  }

  // With no backfill a strict PBS stops at the first job that it cannot start, even if that is in
  // another pool, or an array that has had its turns.
  void put_starts_first() {
    std::ranges::stable_sort(window_, {}, [this](const Verdict* verdict) {
      if (verdict->starts == 0) return 2;
      return stops_at_its_limit(*verdict) ? 1 : 0;
    });
  }

  void rank_window() {
    std::vector<std::int64_t> current;
    for (const Verdict* verdict : window_) {
      // One that is to be rewritten anyway need not keep its rank.
      current.push_back(verdict->job->is_held_back ? 0 : verdict->job->rank);
      wish(verdict->job).rank = 0;
    }
    std::vector<const Job*> outside;
    std::vector<std::int64_t> outside_ranks;
    for (const Job& job : cluster_.jobs) {
      if (!is_alterable(job) || wish(&job).rank || job.rank == 0) continue;
      if (wish(&job).hold_back.value_or(false) && !job.is_held_back) {
        wish(&job).rank = 0;
      } else {
        outside.push_back(&job);
        outside_ranks.push_back(job.rank);
      }
    }
    const std::vector<std::int64_t> ranks = assign_ranks(current, outside_ranks);
    for (std::size_t place = 0; place < ranks.size(); ++place) {
      wish(window_[place]->job).rank = ranks[place];
    }
    for (const Job* job : outside) {
      if (!ranks.empty() && job->rank >= ranks.back()) wish(job).rank = 0;
    }
  }

  void list_offers() {
    for (const Verdict* verdict : window_) {
      if (verdict->starts == 0) continue;
      plan_.offers.push_back(verdict->job);
      if (options_.pbs_is_strict && !pbs_backfills_ && stops_at_its_limit(*verdict)) break;
    }
  }

  static bool is_alterable(const Job& job) {
    return (job.state == JobState::queued || job.state == JobState::held) && !is_subjob(job);
  }
  static bool is_subjob(const Job& job) { return !index_of(job.id).empty(); }

  void add_alteration(const Job& job, bool in_window) {
    const Wish& wanted = wish(&job);
    Alteration alteration{.job = &job};
    std::vector<Attribute>& writes = alteration.attributes;
    if (wanted.rank.value_or(job.rank) != job.rank) {
      writes.push_back({"Resource_List", rank_resource, std::to_string(wanted.rank.value_or(0))});
    }
    // A mark does nothing while holds are not in force, and need not cost a write then.
    const bool hold_back = wanted.hold_back.value_or(job.is_held_back);
    if (hold_back != job.is_held_back && (plan_.holds_in_force || in_window)) {
      writes.push_back({"Resource_List", go_resource, hold_back ? "False" : ""});
      alteration.releases = !hold_back;
    }
    if (job.array && wanted.cap) {
      job.array->cap.impose(*wanted.cap, wanted.gives_up_top_slot, writes);
    } else if (job.array) {
      job.array->cap.lift(writes);
    }
    if (!writes.empty()) plan_.alterations.push_back(std::move(alteration));
  }

  void list_alterations() {
    for (const Verdict* verdict : window_) add_alteration(*verdict->job, true);
    const std::ptrdiff_t in_window = std::ssize(plan_.alterations);
    for (const Job& job : cluster_.jobs) {
      if (is_alterable(job) && wish(&job).rank.value_or(0) == 0) add_alteration(job, false);
    }
    // Demotions, then holds, then the release of jobs that are far from starting.
    std::ranges::stable_sort(plan_.alterations.begin() + in_window, plan_.alterations.end(), {},
                             [this](const Alteration& alteration) {
                               if (wish(alteration.job).rank) return 0;
                               return alteration.releases ? 2 : 1;
                             });
  }

  const Cluster& cluster_;
  const Verdicts& verdicts_;
  const PlanOptions& options_;
  const runorder_rules& rules_;
  bool pbs_backfills_;
  bool pbs_keeps_order_;
  std::vector<Wish> wishes_;  // for each of the cluster's jobs
  std::vector<const Verdict*> window_;
  Kinds probed_kinds_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Cluster& cluster, const Verdicts& verdicts, const PlanOptions& options) {
  return Planner(cluster, verdicts, options).plan();
}

std::vector<Alteration> lift_array_caps(const Cluster& cluster) {
  std::vector<Alteration> alterations;
  for (const Job& job : cluster.jobs) {
    if (!job.array) continue;
    Alteration alteration{.job = &job};
    job.array->cap.lift(alteration.attributes);
    if (!alteration.attributes.empty()) alterations.push_back(std::move(alteration));
  }
  return alterations;
}

}  // namespace runorder::pbs
