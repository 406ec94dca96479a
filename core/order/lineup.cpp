#include "core/order/lineup.h"

#include "core/order/keys/key_sort.h"

namespace runorder {
namespace {

constexpr std::size_t rows_in_flight = 12;

bool is_hopeful(JobKey key, const Reason* reasons) {
  return reasons[row_of(key)] == Reason::not_reached;
}

}  // namespace

void Lineup::begin(const Rules& rules, const QueuePlans& plans, JobValues& values) {
  rules_ = &rules;
  plans_ = &plans;

  contest_count_ = plans.contest_count;
  const std::size_t rows = values.input().jobs.size();
  runs_.clear(rows);
  owners_.clear();
  constexpr std::size_t least_dense_keys = 4096;
  run_of_owner_.clear(least_dense_keys + rows);
  packer_.begin(rules, plans, values);

  promoted_.clear();
  next_promoted_ = 0;
  if (rules.max_wait_seconds > 0) {
    overdue_.begin(values.input());
  }
}

RunId Lineup::add_run(std::uint64_t key, const QueuePlan& queue, ShareId share) {
  if (queue.policy != nullptr && queue.policy->bars(share)) {
    queue.policy->note_present(share);
    return no_run;
  }
  const RunId run = runs_.add_run();
  owners_.push_back({queue.policy, share, static_cast<std::uint16_t>(queue.contest),
                     static_cast<std::uint16_t>(queue.lane)});
  run_of_owner_.insert(key, run);
  return run;
}

std::span<const JobKey> Lineup::end_block() {
  const std::span block = runs_.count_added();
  packer_.take(block);
  return block;
}

void Lineup::count_waiting() const {
  for (RunId run = 0; run < owners_.size(); ++run) {
    if (owners_[run].policy != nullptr) {
      owners_[run].policy->note_waiting(owners_[run].share, runs_.size(run));
    }
  }
}

void Lineup::promote_overdue() {
  const auto promotions = overdue_.choose(runs_.staged(), *rules_);
  const RunId aside = promotions.empty() ? no_run : runs_.add_run();
  for (const std::uint32_t position : promotions) {
    promoted_.push_back({row_of(runs_.staged()[position]), runs_.run_of(position), true});
    runs_.move(position, aside);
  }
  for (std::size_t place = rows_in_flight; place < promoted_.size(); ++place) {
    promoted_[place - rows_in_flight].upcoming = promoted_[place].job;
  }
}

void Lineup::finish(JobRuns::Sorting sorting) {
  layout_ = packer_.finish(runs_.staged(), runs_.spare_room());
  if (rules_->max_wait_seconds > 0) {
    promote_overdue();
  }
  remaining_ = runs_.staged().size() - promoted_.size();
  runs_.distribute(sorting);
  tournament_.build(runs_, owners_, plans_->lanes.size(), layout_);
  ring_.begin(plans_->lanes);
  // The fewer the runs, the sooner each comes up again, and the further ahead it must fetch.
  prefetch_places_ = static_cast<std::uint32_t>(rows_in_flight / (1 + owners_.size() / 16));
}

// Where equal scores go to the share whose next job was queued first, a hopeless job can still hold
// up the hopeful one behind it. Of those before each hopeful job, only the one queued last matters.
std::size_t Lineup::keep_barriers(std::span<JobKey> keys, std::size_t hopeful) {
  const auto tie_key = [&](JobKey key) { return key & layout_.without_sort_keys; };
  const std::span survivors = keys.first(hopeful);
  sort_keys(survivors);
  barriers_.assign(survivors.begin(), survivors.end());
  for (const JobKey key : keys.subspan(hopeful)) {
    if (key < survivors.back()) {
      JobKey& barrier = barriers_[std::ranges::lower_bound(survivors, key) - survivors.begin()];
      barrier = tie_key(key) > tie_key(barrier) ? key : barrier;
    }
  }
  std::size_t kept = hopeful;
  for (std::size_t place = 0; place < hopeful; ++place) {
    if (barriers_[place] != survivors[place]) {
      keys[kept++] = barriers_[place];
    }
  }
  return kept;
}

std::size_t Lineup::sift_run(std::span<JobKey> keys, const RunOwner& owner, const Reason* reasons) {
  std::size_t hopeful = 0;
  for (JobKey& key : keys) {
    if (is_hopeful(key, reasons)) {
      std::swap(key, keys[hopeful++]);
    }
  }
  const bool order_breaks_ties = owner.policy == nullptr || rules_->sort_keys.empty() ||
                                 owner.policy->tie_break() == Policy::TieBreak::sort_keys;
  if (order_breaks_ties || hopeful == 0) {
    return hopeful;
  }
  // With many hopeful jobs, the walk will fill the pool before sorting them all would pay.
  constexpr std::size_t few_divisor = 4;
  return hopeful > keys.size() / few_divisor ? keys.size() : keep_barriers(keys, hopeful);
}

// Where lanes take turns, a hopeless job still uses one, so such a lane only goes as a whole.
void Lineup::sift(const Reason* reasons) {
  const auto goes_as_a_whole = [&](std::uint32_t lane) {
    return ring_.takes_turns(lane) || !tournament_.is_total_order(lane);
  };
  is_sifted_.assign(plans_->lanes.size(), true);
  for (RunId run = 0; run < owners_.size(); ++run) {
    const std::uint32_t lane = owners_[run].lane;
    if (is_sifted_[lane] && goes_as_a_whole(lane)) {
      is_sifted_[lane] = std::ranges::none_of(runs_.remaining(run),
                                              [&](JobKey key) { return is_hopeful(key, reasons); });
    }
  }
  remaining_ = 0;
  for (RunId run = 0; run < owners_.size(); ++run) {
    const RunOwner& owner = owners_[run];
    if (is_sifted_[owner.lane]) {
      runs_.shorten(run, [&](std::span<JobKey> keys) { return sift_run(keys, owner, reasons); });
    }
    remaining_ += runs_.size(run);
  }
  tournament_.forget_standings(is_sifted_);
}

}  // namespace runorder
