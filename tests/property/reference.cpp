#include "tests/property/reference.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace runorder::test_support {
namespace {

constexpr Time now = monday_10am;
using Shares = Scenario::Shares;
using Numbers = std::vector<double>;  // compared from the left; lower goes first

Seconds length_of(const Job& job) {
  return job.walltime_seconds == 0 ? 157'680'000 : job.walltime_seconds;
}

Numbers operator+(Numbers left, const Numbers& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

class Reference {
 public:
  Reference(const Scenario& scenario, Mode mode) : site_(scenario), mode_(mode) {
    for (const Scenario::User& user : site_.users) {
      usage_.push_back(site_.shares == Shares::tree ? user.usage : 0);
    }
    for (JobIndex index = 0; index < site_.jobs.size(); ++index) {
      const Job& job = site_.jobs[index];
      const bool is_open = (queue_of(index).flags & Queue::stopped) == 0;
      if (job.state == JobState::running) {
        holdings_.push_back({index, now, std::max(job.start_time + length_of(job), now + 1)});
        usage_[job.user] += site_.shares == Shares::flat ? job.ncpus : 0;
        active_.insert(job.user);
      } else if (job.state == JobState::queued && is_open) {
        waiting_.insert(index);
        active_.insert(job.user);
      }
    }
  }

  Expected run() {
    for (const JobIndex job : overdue_jobs()) {
      take_turn(job, true);
    }
    for (const auto& tier : tiers()) {
      for (bool anyone_went = true; anyone_went;) {
        anyone_went = false;
        for (const std::set<std::uint32_t>& lane : tier) {
          JobIndex job = best_of(lane);
          while (job != no_job && !take_turn(job, false)) {
            job = best_of(lane);
          }
          anyone_went = anyone_went || job != no_job;
        }
      }
    }
    return expected_;
  }

 private:
  struct Holding {
    JobIndex job;
    Time start;
    Time end;
  };
  using Tier = std::vector<std::set<std::uint32_t>>;  // lanes of queues, which take turns

  const Queue& queue_of(JobIndex job) const { return site_.queues[site_.jobs[job].queue]; }
  const Pool& pool_of(JobIndex job) const { return site_.pools[queue_of(job).pool]; }
  bool is_express(const Queue& queue) const { return site_.express && queue.priority >= 150; }

  std::vector<Tier> tiers() const {
    std::vector<std::uint32_t> queues(site_.queues.size());
    std::iota(queues.begin(), queues.end(), 0);
    std::ranges::stable_sort(queues, std::greater(),
                             [&](std::uint32_t queue) { return site_.queues[queue].priority; });
    std::vector<Tier> result{{{queues[0]}}};
    for (std::size_t place = 1; place < queues.size(); ++place) {
      const Queue& queue = site_.queues[queues[place]];
      const bool merges = is_express(queue) && site_.shares == Shares::none;
      if (site_.round_robin && queue.priority == site_.queues[queues[place - 1]].priority) {
        result.back().push_back({queues[place]});
      } else if (site_.round_robin || (site_.by_queue && !merges)) {
        result.push_back({{queues[place]}});
      } else {
        result.back().back().insert(queues[place]);
      }
    }
    return result;
  }

  Numbers lead(JobIndex job) const {
    return {is_express(queue_of(job)) ? -1.0 * queue_of(job).priority : 0,
            site_.formula ? -formula_value(site_.jobs[job]) : 0};
  }

  Numbers sort_keys(JobIndex index) const {
    const Job& job = site_.jobs[index];
    const std::map<std::string, std::int64_t> values{{"priority", job.priority},
                                                     {"ncpus", job.ncpus},
                                                     {"mem", job.mem_kb},
                                                     {"walltime", job.walltime_seconds}};
    Numbers keys;
    for (const Scenario::Key& key : site_.keys) {
      keys.push_back(static_cast<double>(key.high ? -values.at(key.name) : values.at(key.name)));
    }
    return keys;
  }

  Numbers arrival(JobIndex job) const {
    return {static_cast<double>(site_.jobs[job].submit_time), 1.0 * site_.jobs[job].submit_rank,
            1.0 * job};
  }

  Numbers scores(Name user) const {
    const Scenario::User& own = site_.users[user];
    double group_usage = 1;
    double sibling_shares = 0;
    double active_siblings = 0;
    for (Name other = 0; other < site_.users.size(); ++other) {
      if (site_.users[other].group == own.group) {
        group_usage += usage_[other];
        sibling_shares += site_.users[other].shares;
        active_siblings += active_.contains(other) ? 1 : 0;
      }
    }
    if (site_.shares == Shares::flat) {
      return {usage_[user] *
              (own.group == 0 ? site_.users[0].weight * active_siblings : own.weight)};
    }
    const double all_shares = std::reduce(site_.group_shares.begin(), site_.group_shares.end());
    const auto group_part = static_cast<float>(site_.group_shares[own.group] / all_shares);
    const float own_part = static_cast<float>(own.shares / sibling_shares) * group_part;
    return {group_usage / group_part, usage_[user] / own_part};
  }

  JobIndex best_of(const std::set<std::uint32_t>& lane) {
    std::map<Name, JobIndex> next_of_user;
    for (const JobIndex job : waiting_) {
      if (lane.contains(site_.jobs[job].queue)) {
        JobIndex& next = next_of_user.try_emplace(site_.jobs[job].user, job).first->second;
        next = own_order(job) < own_order(next) ? job : next;
      }
    }
    std::map<Numbers, JobIndex> ranked;
    for (const auto& [user, job] : next_of_user) {
      ranked[lead(job) + (site_.shares == Shares::none ? Numbers{} : scores(user)) +
             (site_.shares == Shares::flat ? Numbers{} : sort_keys(job)) + arrival(job)] = job;
    }
    return ranked.empty() ? no_job : ranked.begin()->second;
  }

  const Numbers& own_order(JobIndex job) {
    Numbers& order = own_orders_[job];
    return order.empty() ? order = lead(job) + sort_keys(job) + arrival(job) : order;
  }

  std::vector<JobIndex> overdue_jobs() const {
    std::map<Numbers, JobIndex> oldest_first;
    for (const JobIndex job : waiting_) {
      if (site_.max_wait > 0 && now - site_.jobs[job].submit_time >= site_.max_wait &&
          fits_at(job, never, 0)) {
        oldest_first[arrival(job)] = job;
      }
    }
    std::map<std::pair<Name, std::uint32_t>, int> held;
    const auto held_by = [&](JobIndex job) -> int& {
      return held[{site_.jobs[job].user, queue_of(job).pool}];
    };
    for (const Holding& running : holdings_) {
      held_by(running.job) += site_.jobs[running.job].ncpus;
    }
    std::vector<JobIndex> promoted;
    std::set<const int*> seen;
    for (const auto& [age, job] : oldest_first) {
      const std::int64_t ncpus = site_.jobs[job].ncpus;
      const bool is_users_oldest = seen.insert(&held_by(job)).second;
      const bool is_next_of_wide_batch = is_users_oldest && ncpus * 4 > pool_of(job).ncpus &&
                                         held_by(job) + ncpus > pool_of(job).ncpus;
      if (held_by(job) * std::int64_t{4} < pool_of(job).ncpus || is_next_of_wide_batch) {
        promoted.push_back(job);
        held_by(job) += site_.jobs[job].ncpus;
      }
    }
    return promoted;
  }

  bool fits_at(JobIndex index, Time time, std::int64_t extra_cpus) const {
    Pool free = pool_of(index);
    for (const Holding& holding : holdings_) {
      if (&pool_of(holding.job) == &pool_of(index) && holding.start <= time && time < holding.end) {
        free.ncpus -= site_.jobs[holding.job].ncpus;
        free.mem_kb -= site_.jobs[holding.job].mem_kb;
        free.ngpus -= site_.jobs[holding.job].ngpus;
      }
    }
    const Job& job = site_.jobs[index];
    return job.ncpus + extra_cpus <= free.ncpus &&
           (pool_of(index).mem_kb == unlimited || job.mem_kb == 0 || job.mem_kb <= free.mem_kb) &&
           (pool_of(index).ngpus == unlimited || job.ngpus == 0 || job.ngpus <= free.ngpus);
  }

  bool can_start_at(JobIndex job, Time start, std::int64_t reserve) const {
    const Time end = start + length_of(site_.jobs[job]);
    if (site_.dedicated && start < site_.dedicated->end && end > site_.dedicated->start) {
      return false;
    }
    return fits_at(job, start, reserve) &&
           std::ranges::all_of(holdings_, [&](const Holding& other) {
             return other.start <= start || other.start >= end ||
                    fits_at(job, other.start, reserve);
           });
  }

  bool backfills(std::uint32_t pool) const {
    return site_.depth > 0 || std::ranges::any_of(site_.queues, [&](const Queue& queue) {
             return queue.pool == pool && queue.backfill_depth > 0;
           });
  }

  void charge(JobIndex job) {
    if (charged_.insert(job).second) {
      usage_[site_.jobs[job].user] += site_.jobs[job].ncpus;
    }
  }

  void plan(JobIndex job, std::int64_t reserve) {
    std::set<Time> times;
    for (const Holding& holding : holdings_) {
      times.insert(holding.end);
    }
    if (site_.dedicated) {
      times.insert(site_.dedicated->end);
    }
    const Time start =
        *std::ranges::find_if(times, [&](Time time) { return can_start_at(job, time, reserve); });
    holdings_.push_back({job, start, start + length_of(site_.jobs[job])});
    expected_.top_jobs.emplace_back(job, start);
    charge(job);
  }

  void try_job(JobIndex index, bool is_overdue) {
    const Job& job = site_.jobs[index];
    const Queue& queue = queue_of(index);
    const bool is_possible = fits_at(index, never, 0);
    const double kept = site_.reserve == 0 ? 0 : std::pow(site_.reserve / 100.0, active_.size());
    const auto reserve = static_cast<std::int64_t>(
        is_overdue ? 0 : std::ceil(kept * static_cast<double>(pool_of(index).ncpus)));
    if (is_possible && (!fits_at(index, never, reserve) ||
                        (fits_at(index, now, 0) && !fits_at(index, now, reserve)))) {
      return;
    }
    const bool can_start = can_start_at(index, now, reserve);
    if (can_start && (job.flags & Job::reject) == 0) {
      holdings_.push_back({index, now, now + length_of(job)});
      expected_.started.push_back(index);
      charge(index);
      return;
    }
    const bool has_own_depth = queue.backfill_depth != Queue::unset_depth;
    const int depth = has_own_depth ? queue.backfill_depth : site_.depth;
    int& top_jobs = has_own_depth ? top_jobs_of_queue_[job.queue] : top_jobs_of_pool_[queue.pool];
    if (is_possible && !can_start && (is_overdue || (site_.strict && top_jobs < depth))) {
      top_jobs += is_overdue ? 0 : 1;
      plan(index, reserve);
    }
    if (site_.strict && !backfills(queue.pool) && !site_.strict_per_queue) {
      stopped_pools_.insert(queue.pool);
    } else if (site_.strict_per_queue || (site_.strict && depth == 0)) {
      stopped_queues_.insert(job.queue);
    }
  }

  // Says whether the job used its lane's turn.
  bool take_turn(JobIndex job, bool is_overdue) {
    waiting_.erase(job);
    const bool is_dropped = stopped_pools_.contains(queue_of(job).pool) ||
                            stopped_queues_.contains(site_.jobs[job].queue) ||
                            (site_.max_job_check > 0 && tried_ >= site_.max_job_check);
    if (is_dropped && mode_ != Mode::rank) {
      return false;
    }
    if (!is_dropped) {
      try_job(job, is_overdue);
      ++tried_;
    }
    if (mode_ == Mode::rank && fits_at(job, never, 0)) {
      charge(job);
    }
    expected_.order.push_back(job);
    return true;
  }

  const Scenario& site_;
  Mode mode_;
  std::set<JobIndex> waiting_;
  std::map<JobIndex, Numbers> own_orders_;
  std::set<Name> active_;
  std::vector<double> usage_;
  std::set<JobIndex> charged_;
  std::vector<Holding> holdings_;
  std::map<std::uint32_t, int> top_jobs_of_queue_, top_jobs_of_pool_;
  std::set<std::uint32_t> stopped_queues_, stopped_pools_;
  int tried_ = 0;
  Expected expected_;
};

}  // namespace

Expected reference_cycle(const Scenario& scenario, Mode mode) {
  return Reference(scenario, mode).run();
}

}  // namespace runorder::test_support
