#include "hooks/slurm/model/plan.h"

#include <algorithm>
#include <functional>

#include "hooks/slurm/model/bands.h"

namespace runorder::slurm {
namespace {

// Each split copies a job record under slurmctld's write lock.
constexpr std::uint32_t most_splits_per_pass = 1000;

class Planner {
 public:
  Planner(const JobTable& table, std::span<const RowVerdict> verdicts, const PlanSettings& settings,
          Plan& plan)
      : table_(table), verdicts_(verdicts), settings_(settings), plan_(plan) {}

  void plan_job(const WaitingJob& job, const JobTable::Extent& extent) {
    job_ = &job;
    extent_ = extent;
    const std::uint32_t split_count = tasks_to_split();
    splits_left_ -= split_count;
    for (std::uint32_t task = 0; task < split_count; ++task) {
      add_update(task, hold_of(task)).splits_task = true;
    }
    JobUpdate& update =
        add_update(std::min(split_count, extent.task_count - 1), hold_of_rest(split_count));

    const bool changes = split_count > 0 || changes_priority(update) || changes_hold(update);
    const bool renews = !update.hold.empty() && needs_renewal(update);
    update.writes_hold = renews || changes_hold(update);
    if (!update.hold.empty()) {
      const std::int64_t lapses = update.writes_hold ? update.hold_lapses : job.hold_lapses;
      pass_by(lapses - settings_.hold_seconds / 2);
    }
    if (job.own_begin > now()) {
      const bool is_far = job.own_begin > now() + settings_.notice_seconds;
      pass_by(gated() && is_far ? job.own_begin - settings_.notice_seconds : job.own_begin);
    }
    plan_.is_far_back.push_back(is_far_back(0));
    plan_.reorders_or_holds = plan_.reorders_or_holds || changes;
    if (!changes && !renews) {
      plan_.priorities.resize(update.first_priority);
      plan_.updates.pop_back();
    }
  }

 private:
  std::int64_t now() const { return table_.image().now; }
  bool gated() const { return settings_.rules.may_hold_back != 0; }
  void pass_by(std::int64_t time) {
    plan_.next_pass = std::min(plan_.next_pass, std::max(time, now() + 1));
  }
  std::uint32_t first_row(std::uint32_t task) const {
    return extent_.first_row + task * job_->request_count;
  }
  std::span<const RowVerdict> verdicts_of(std::uint32_t task) const {
    return verdicts_.subspan(first_row(task), job_->request_count);
  }
  const RowVerdict& best_of(std::uint32_t task) const {
    return *std::ranges::max_element(verdicts_of(task), {}, &RowVerdict::priority);
  }
  bool starts(std::uint32_t task) const {
    return std::ranges::any_of(verdicts_of(task), &RowVerdict::starts);
  }
  bool may_be_held() const {
    return !job_->held && job_->own_begin <= now() + settings_.notice_seconds &&
           !is_promoted(table_.image(), *job_, settings_.rules);
  }

  bool has_usable_nodes(std::uint32_t task) const {
    for (std::uint32_t row = first_row(task); row < first_row(task + 1); ++row) {
      if (table_.image().pools[table_.pool_of(row)].ncpus > 0) return true;
    }
    return false;
  }

  // Slurm can hold a job back only in all of its partitions at once.
  std::string_view hold_of(std::uint32_t task) const {
    if (!may_be_held() || starts(task)) return {};
    bool all_obstructed = true;
    Obstacle obstacle = Obstacle::none;
    for (std::uint32_t row = first_row(task); row < first_row(task + 1); ++row) {
      if (verdicts_[row].held) return settings_.reason_code(verdicts_[row].reason);
      all_obstructed = all_obstructed && table_.obstacle(row) != Obstacle::none;
      if (obstacle == Obstacle::none || only_slurm_can_tell(obstacle)) {
        obstacle = table_.obstacle(row);
      }
    }
    // Slurm's main scheduler stops at a job that needs more nodes than are up, in either band.
    const bool blocks_others = obstacle == Obstacle::nodes_down && has_usable_nodes(task);
    const bool needs_hold = (gated() && !best_of(task).is_first_once_clear) || blocks_others;
    return all_obstructed && needs_hold ? name_of(obstacle) : std::string_view{};
  }

  // Slurm starts the unsplit tasks back to back, so they are free only if all of them are.
  std::string_view hold_of_rest(std::uint32_t first_task) const {
    for (std::uint32_t task = first_task; task < extent_.task_count; ++task) {
      if (const std::string_view hold = hold_of(task); !hold.empty()) return hold;
    }
    return has_unjudged_tasks() ? settings_.reason_code(RUNORDER_REASON_NOT_REACHED)
                                : std::string_view{};
  }

  bool has_unjudged_tasks() const {
    return extent_.task_count < job_->task_count && gated() && may_be_held() &&
           starts(extent_.task_count - 1);
  }

  // Tasks need records of their own if they could start soon, up to the last stretch that stands
  // together in the order and is held back, or not, as a whole.
  std::uint32_t tasks_to_split() const {
    if (job_->task_count == 1 || job_->priority_is_set) return 0;
    std::uint32_t stretch = extent_.task_count;
    if (!has_unjudged_tasks()) {
      for (--stretch; stretch > 0; --stretch) {
        if (hold_of(stretch - 1).empty() != hold_of(stretch).empty()) break;
        const std::uint32_t place = best_of(stretch).place;
        if (place != RowVerdict::no_place && best_of(stretch - 1).place + 1 != place) break;
      }
    }
    std::uint32_t count = 0;
    while (count < std::min(stretch, splits_left_) && best_of(count).could_start_soon) ++count;
    return count;
  }

  // A job that the order has no place for counts by its place in the queue.
  bool is_far_back(std::uint32_t task) const {
    const bool is_early = first_row(task) < RowVerdict::shortest_front;
    return std::ranges::all_of(verdicts_of(task), [&](const RowVerdict& verdict) {
      return verdict.place == RowVerdict::no_place ? !is_early : verdict.is_far_back();
    });
  }

  // Far back, holds last longer and lapse in batches, so that a pass renews few of them.
  std::int64_t hold_seconds_of(std::uint32_t task) const {
    constexpr std::uint32_t shortest_multiple = 4;
    constexpr std::uint32_t batch_count = 8;
    constexpr std::uint32_t neighbours = 64;
    if (!is_far_back(task)) return settings_.hold_seconds;
    return settings_.hold_seconds * (shortest_multiple + job_->id / neighbours % batch_count);
  }

  // Renewing early lets holds that began at different times share a pass. A job that has come to
  // the front trades its long hold for a short one, which would not idle CPUs long after a crash.
  bool needs_renewal(const JobUpdate& update) const {
    return job_->hold_lapses - now() <= settings_.hold_seconds * 3 / 4 ||
           job_->hold_lapses - now() > 2 * (update.hold_lapses - now());
  }

  JobUpdate& add_update(std::uint32_t task, std::string_view hold) {
    const RowVerdict& best = best_of(task);
    // Slurm may have room for the first in line even where the count of CPUs says it has not.
    if (job_->hold_lapses != 0 && hold.empty() && (starts(task) || best.place == 0)) {
      plan_.frees_a_start = true;
      plan_.deepest_start = std::max(plan_.deepest_start, best.place);
    }
    const bool ranks = !job_->held && !job_->priority_is_set;
    JobUpdate& update = plan_.updates.emplace_back(
        JobUpdate{.job_id = job_->id,
                  .job = static_cast<std::uint32_t>(job_ - table_.image().waiting.data()),
                  .first_priority = static_cast<std::uint32_t>(plan_.priorities.size()),
                  .priority_count = ranks ? job_->request_count : 0,
                  .address = job_->address,
                  .hold = hold,
                  .hold_lapses = now() + hold_seconds_of(task)});
    if (!ranks) return update;
    for (const RowVerdict& verdict : verdicts_of(task)) {
      std::uint32_t priority = verdict.priority;
      // A partition that the ranking did not need is the job's next choice.
      if (priority == 0 && best.priority != 0 && !verdict.held) priority = best.priority - 1;
      plan_.priorities.push_back(priority != 0 ? priority : low_band.bottom);
    }
    return update;
  }

  bool changes_priority(const JobUpdate& update) const {
    return update.priority_count != 0 &&
           !std::ranges::equal(plan_.priorities_of(update), table_.image().requests_of(*job_), {},
                               {}, &Request::priority);
  }

  bool changes_hold(const JobUpdate& update) const {
    return hash_of_hold(update.hold) != job_->hold_why ||
           (!update.hold.empty() && job_->hold_lapses == 0);
  }

  const JobTable& table_;
  std::span<const RowVerdict> verdicts_;
  const PlanSettings& settings_;
  Plan& plan_;
  std::uint32_t splits_left_ = most_splits_per_pass;
  const WaitingJob* job_ = nullptr;
  JobTable::Extent extent_;
};

}  // namespace

std::uint64_t hash_of_hold(std::string_view why) {
  return why.empty() ? 0 : std::hash<std::string_view>{}(why);
}

void make_plan(const JobTable& table, std::span<const RowVerdict> verdicts,
               const PlanSettings& settings, Plan& plan) {
  const QueueImage& image = table.image();
  plan.updates.clear();
  plan.priorities.clear();
  plan.is_far_back.clear();
  plan = {.updates = std::move(plan.updates),
          .priorities = std::move(plan.priorities),
          .is_far_back = std::move(plan.is_far_back)};
  plan.front.draw(table, verdicts);
  Planner planner(table, verdicts, settings, plan);
  for (std::size_t job = 0; job < image.waiting.size(); ++job) {
    planner.plan_job(image.waiting[job], table.extent(job));
  }
}

void apply_to_image(const Plan& plan, QueueImage& image) {
  for (const JobUpdate& update : plan.updates) {
    if (update.splits_task) continue;
    WaitingJob& job = image.waiting[update.job];
    std::uint32_t request = job.first_request;
    for (const std::uint32_t priority : plan.priorities_of(update)) {
      image.requests[request++].priority = priority;
    }
    if (!update.writes_hold) continue;
    job.hold_why = hash_of_hold(update.hold);
    job.hold_lapses = update.hold.empty() ? 0 : update.hold_lapses;
  }
}

}  // namespace runorder::slurm
