#include "core/explain/reason_text.h"

#include <fmt/core.h>

#include "core/cycle/walk/admission.h"
#include "core/explain/wording.h"
#include "core/model/input_check.h"

namespace runorder {
namespace {

// The sentences about one well-formed job.
class Sentences {
 public:
  Sentences(const CycleState& cycle, const JobStanding& standing)
      : cycle_(cycle),
        standing_(standing),
        job_(cycle.input.jobs[standing.job]),
        queue_(cycle.queue_of(standing.job)),
        pool_(cycle.pools[queue_.pool]),
        now_(cycle.input.now) {}

  std::string reason() const;
  std::string remedy() const;

 private:
  std::string queue() const { return wording::queue(cycle_, standing_.job); }
  std::string in_pool() const { return wording::in_pool(cycle_, queue_.pool); }
  std::string time(Time time) const { return wording::time(cycle_, time); }
  std::string length() const;
  std::string shortage(std::int64_t needed, std::int64_t free, const char* noun) const;
  std::string other_period_only() const;
  std::string dedicated() const;
  std::string no_shares() const;
  std::string set_aside() const;
  std::string never_fits() const;
  std::string reserve() const;
  std::string crosses_period() const;
  std::string crosses_dedicated() const;
  std::string delays_top_job() const;
  std::string strict_order() const;
  const Timeline::Low* first_delayed() const;
  std::string longest_that_fits() const;
  bool is_too_wide() const { return job_.ncpus + queue_.reserve_cpus > pool_.total.ncpus; }

  const CycleState& cycle_;
  const JobStanding& standing_;
  const Job& job_;
  const QueuePlan& queue_;
  const PoolState& pool_;
  Time now_;
};

std::string Sentences::length() const {
  return job_.walltime_seconds > 0
             ? "with a walltime of " + wording::duration(job_.walltime_seconds)
             : "with no walltime";
}

std::string Sentences::shortage(std::int64_t needed, std::int64_t free, const char* noun) const {
  free = std::max<std::int64_t>(free, 0);
  return fmt::format("needs {} {}{}, {} {} free{}", needed, noun, needed == 1 ? "" : "s", free,
                     free == 1 ? "is" : "are", in_pool());
}

std::string Sentences::other_period_only() const {
  const Time end = cycle_.period.end;
  return fmt::format("{} runs jobs in {} only, which {}", queue(),
                     wording::period(other(cycle_.period.period)),
                     end == never ? "the calendar does not have" : "begins at " + time(end));
}

std::string Sentences::dedicated() const {
  const Window* const window = cycle_.hours.window_from(now_);
  if (standing_.reason == Reason::dedicated_time) {
    return fmt::format("it is dedicated time until {}, and {} is not a dedicated queue",
                       time(window->end), queue());
  }
  return fmt::format(
      "{} runs jobs in dedicated time only, {}", queue(),
      window == nullptr ? "and none is planned" : "which begins at " + time(window->start));
}

std::string Sentences::no_shares() const {
  Policy& policy = *queue_.policy;
  return fmt::format("{} has no shares in the tree of policy {}, so its jobs cannot run",
                     policy.name_of(policy.share_of(job_, queue_.name)), policy.config().name);
}

std::string Sentences::set_aside() const {
  const Rejections* const rejections = cycle_.site.rejections.find(job_.id);
  if (rejections == nullptr) {
    return "set aside for a while, since the host kept rejecting it";
  }
  return fmt::format("set aside until {}, since the host rejected it {}",
                     time(rejections->last_rejected + cycle_.rules->set_aside_seconds),
                     wording::count(rejections->count, "time"));
}

std::string Sentences::never_fits() const {
  const Resources needed = pool_.needs_of(job_);
  const auto sentence = [&](const std::string& wanted, const std::string& total) {
    return fmt::format("can never start: needs {}, and the total{} is {}", wanted, in_pool(),
                       total);
  };
  if (needed.ncpus > pool_.total.ncpus) {
    return sentence(wording::count(needed.ncpus, "CPU"), std::to_string(pool_.total.ncpus));
  }
  if (needed.mem_kb > pool_.total.mem_kb) {
    return sentence(wording::memory(needed.mem_kb) + " of memory",
                    wording::memory(pool_.total.mem_kb));
  }
  return sentence(wording::count(needed.ngpus, "GPU"), std::to_string(pool_.total.ngpus));
}

std::string Sentences::reserve() const {
  const std::string kept = fmt::format(
      "the compute reservation of policy {} keeps {} free for newcomers while {} active",
      queue_.policy->config().name, queue_.reserve_cpus,
      queue_.policy->active_count() == 1
          ? "1 share is"
          : fmt::format("{} shares are", queue_.policy->active_count()));
  if (is_too_wide()) {
    return fmt::format("too wide ever to pass the reserve: needs {} of {}{}, and {}", job_.ncpus,
                       wording::count(pool_.total.ncpus, "CPU"), in_pool(), kept);
  }
  return fmt::format("{}, but {}", shortage(job_.ncpus, standing_.free.ncpus, "CPU"), kept);
}

// What was short at its turn is short still.
const Timeline::Low* Sentences::first_delayed() const {
  Resources needed = pool_.needs_of(job_);
  needed.ncpus += reserve_against(needed, queue_, standing_.is_overdue);
  return pool_.timeline.first_delayed(now_ + planned_seconds(job_), needed);
}

// Under every limit on its length, not just the one that it met first.
std::string Sentences::longest_that_fits() const {
  const Timeline::Low* const delayed = first_delayed();
  const bool delays_another = delayed != nullptr && delayed->job != standing_.job;
  return wording::duration(std::min({queue_.longest_in_period, queue_.longest_by_dedicated_time,
                                     delays_another ? delayed->start - now_ : never}));
}

std::string Sentences::crosses_period() const {
  const Seconds spill = now_ + queue_.longest_in_period - cycle_.period.end;
  return fmt::format("{} it would run past the end of {} at {}{}; up to {} would fit", length(),
                     wording::period(cycle_.period.period), time(cycle_.period.end),
                     spill > 0 ? " by more than " + wording::duration(spill) : "",
                     longest_that_fits());
}

std::string Sentences::crosses_dedicated() const {
  return fmt::format("{} it would run past the {} of dedicated time at {}; up to {} would fit",
                     length(), queue_.hours.dedicated ? "end" : "start",
                     time(now_ + queue_.longest_by_dedicated_time), longest_that_fits());
}

std::string Sentences::delays_top_job() const {
  // If the job is now planned itself, that comes later.
  const Timeline::Low& booking = *first_delayed();
  return fmt::format("{} it would delay {}, which is planned to start at {}; up to {} would fit",
                     length(), wording::job(cycle_, booking.job), time(booking.start),
                     longest_that_fits());
}

std::string Sentences::strict_order() const {
  const JobIndex blocker = cycle_.blocker_of(queue_);
  if (cycle_.alternatives.has_started(blocker)) {
    return fmt::format(
        "behind {} until it has started in another of its queues, under strict ordering",
        wording::job(cycle_, blocker));
  }
  return "behind " + wording::job(cycle_, blocker) + ", which cannot start, under strict ordering";
}

std::string Sentences::reason() const {
  switch (standing_.reason) {
    case Reason::none:
    case Reason::malformed:
      return job_.state == JobState::running ? "is running" : "has finished";
    case Reason::started:
      return cycle_.mode == Mode::rank ? "can start now" : "starts in this cycle";
    case Reason::not_reached:
      return "the cycle ended before its turn";
    case Reason::held:
      return "is held; it takes no turn until it is released";
    case Reason::blocked_by_host:
      return "the scheduler holds it back, for a dependency, a begin time or a limit of its own";
    case Reason::queue_stopped:
      return queue() + " is stopped";
    case Reason::prime_only:
    case Reason::non_prime_only:
      return other_period_only();
    case Reason::dedicated_only:
    case Reason::dedicated_time:
      return dedicated();
    case Reason::no_shares:
      return no_shares();
    case Reason::set_aside:
      return set_aside();
    case Reason::never_fits:
      return never_fits();
    case Reason::needs_cpus:
      return shortage(job_.ncpus, standing_.free.ncpus, "CPU");
    case Reason::needs_memory:
      return fmt::format("needs {} of memory, {} is free{}", wording::memory(job_.mem_kb),
                         wording::memory(std::max<std::int64_t>(standing_.free.mem_kb, 0)),
                         in_pool());
    case Reason::needs_gpus:
      return shortage(job_.ngpus, standing_.free.ngpus, "GPU");
    case Reason::reserve:
      return reserve();
    case Reason::crosses_period:
      return crosses_period();
    case Reason::crosses_dedicated:
      return crosses_dedicated();
    case Reason::delays_top_job:
      return delays_top_job();
    case Reason::strict_order:
      return strict_order();
    case Reason::rejected:
      return "its turn came, but the host rejected it";
    case Reason::no_place:
      return "its turn came, but the host found no nodes that suit it";
    case Reason::check_limit:
      return fmt::format("the cycle ended before its turn, after {} (max_job_check)",
                         wording::count(cycle_.rules->max_job_check, "job"));
    case Reason::started_elsewhere:
      break;
  }
  return "starts in another of its queues";
}

std::string Sentences::remedy() const {
  switch (standing_.reason) {
    case Reason::none:
    case Reason::started:
    case Reason::started_elsewhere:
    case Reason::not_reached:
    case Reason::check_limit:
    case Reason::malformed:
      break;
    case Reason::held:
      return "release the hold";
    case Reason::blocked_by_host:
    case Reason::rejected:
    case Reason::no_place:
    case Reason::set_aside:
      return "mend the cause that the scheduler's own reason or log gives";
    case Reason::queue_stopped:
      return "have the queue started, or move the job to another";
    case Reason::prime_only:
    case Reason::non_prime_only:
    case Reason::dedicated_only:
    case Reason::dedicated_time:
      return "wait for the queue to open, or move the job to one that is open";
    case Reason::no_shares:
      return "have an administrator give it shares in the tree, or set unknown_shares";
    case Reason::never_fits:
      return "ask for less, or use a queue with a larger pool";
    case Reason::needs_cpus:
    case Reason::needs_memory:
    case Reason::needs_gpus:
      return standing_.free.ncpus <= 0 && pool_.counted.ncpus != 0
                 ? "wait for running jobs to end"
                 : "wait for running jobs to end, or ask for no more than is free";
    case Reason::reserve:
      return is_too_wide() ? "ask for fewer CPUs, or wait for more shares to become active"
                           : "ask for fewer CPUs, or wait for jobs to end or for more shares to "
                             "become active";
    case Reason::crosses_period:
    case Reason::crosses_dedicated:
    case Reason::delays_top_job:
      return "ask for a walltime of at most " + longest_that_fits();
    case Reason::strict_order:
      return "the job that blocks it starts, or is held or removed";
  }
  return "";
}

}  // namespace

std::string reason_sentence(const CycleState& cycle, const JobStanding& standing) {
  if (standing.reason == Reason::malformed) {
    return "set aside as malformed: " +
           job_fault(cycle.input.jobs[standing.job], cycle.input.queues.size(), cycle.name_count);
  }
  std::string sentence = Sentences(cycle, standing).reason();
  if (!standing.planned_start) {
    return sentence;
  }
  const bool waits_for_endless_job =
      *standing.planned_start - cycle.input.now > endless_seconds / 2;
  return sentence + "; planned to start at " + wording::time(cycle, *standing.planned_start) +
         (waits_for_endless_job ? " (a job with no walltime is planned to last five years)" : "");
}

std::string remedy(const CycleState& cycle, const JobStanding& standing) {
  return standing.reason == Reason::malformed ? "correct that value and submit it again"
                                              : Sentences(cycle, standing).remedy();
}

}  // namespace runorder
