// A cycle reads the host's tables in place, and the host reads the core's results in place.
#include <runorder.h>

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/model/cycle_result.h"
#include "plugin/config/load_config.h"

namespace runorder {
namespace {

template <typename Core, typename Public>
constexpr bool same_shape =
    std::pair{sizeof(Core), alignof(Core)} == std::pair{sizeof(Public), alignof(Public)};

template <typename Core, typename Public>
constexpr bool same_number(Core core, Public abi) {
  return static_cast<std::int64_t>(core) == static_cast<std::int64_t>(abi);
}

#define RUNORDER_SAME_FIELD(Core, Public, field)                    \
  static_assert(offsetof(Core, field) == offsetof(Public, field) && \
                same_shape<decltype(Core::field), decltype(Public::field)>)

static_assert(same_shape<Pool, runorder_pool>);
RUNORDER_SAME_FIELD(Pool, runorder_pool, ncpus);
RUNORDER_SAME_FIELD(Pool, runorder_pool, mem_kb);
RUNORDER_SAME_FIELD(Pool, runorder_pool, ngpus);
RUNORDER_SAME_FIELD(Pool, runorder_pool, name);

static_assert(same_shape<Queue, runorder_queue>);
RUNORDER_SAME_FIELD(Queue, runorder_queue, name);
RUNORDER_SAME_FIELD(Queue, runorder_queue, pool);
RUNORDER_SAME_FIELD(Queue, runorder_queue, priority);
RUNORDER_SAME_FIELD(Queue, runorder_queue, backfill_depth);
RUNORDER_SAME_FIELD(Queue, runorder_queue, flags);

static_assert(same_shape<Job, runorder_job>);
RUNORDER_SAME_FIELD(Job, runorder_job, id);
RUNORDER_SAME_FIELD(Job, runorder_job, submit_time);
RUNORDER_SAME_FIELD(Job, runorder_job, eligible_time);
RUNORDER_SAME_FIELD(Job, runorder_job, start_time);
RUNORDER_SAME_FIELD(Job, runorder_job, end_time);
RUNORDER_SAME_FIELD(Job, runorder_job, walltime_seconds);
RUNORDER_SAME_FIELD(Job, runorder_job, cput_seconds);
RUNORDER_SAME_FIELD(Job, runorder_job, mem_kb);
RUNORDER_SAME_FIELD(Job, runorder_job, charge);
RUNORDER_SAME_FIELD(Job, runorder_job, ncpus);
RUNORDER_SAME_FIELD(Job, runorder_job, ngpus);
RUNORDER_SAME_FIELD(Job, runorder_job, priority);
RUNORDER_SAME_FIELD(Job, runorder_job, qos_priority);
RUNORDER_SAME_FIELD(Job, runorder_job, submit_rank);
RUNORDER_SAME_FIELD(Job, runorder_job, queue);
RUNORDER_SAME_FIELD(Job, runorder_job, user);
RUNORDER_SAME_FIELD(Job, runorder_job, group);
RUNORDER_SAME_FIELD(Job, runorder_job, account);
RUNORDER_SAME_FIELD(Job, runorder_job, share);
RUNORDER_SAME_FIELD(Job, runorder_job, state);
RUNORDER_SAME_FIELD(Job, runorder_job, flags);

static_assert(same_shape<TopJob, runorder_top_job>);
RUNORDER_SAME_FIELD(TopJob, runorder_top_job, start_time);
RUNORDER_SAME_FIELD(TopJob, runorder_top_job, job);

static_assert(same_shape<Name, runorder_name> && same_shape<Reason, std::uint8_t>);
static_assert(same_number(never, RUNORDER_NEVER));
static_assert(same_number(unlimited, RUNORDER_UNLIMITED));
static_assert(same_number(no_job, RUNORDER_NO_JOB));
static_assert(same_number(Queue::unset_depth, RUNORDER_UNSET));
static_assert(same_number(Queue::stopped, RUNORDER_QUEUE_STOPPED));

static_assert(same_number(Job::has_charge, RUNORDER_JOB_HAS_CHARGE));
static_assert(same_number(Job::unvouched, RUNORDER_JOB_UNVOUCHED));
static_assert(same_number(Job::alternative, RUNORDER_JOB_ALTERNATIVE));
static_assert(same_number(Job::reject, RUNORDER_JOB_REJECT));

static_assert(same_number(JobState::queued, RUNORDER_JOB_QUEUED));
static_assert(same_number(JobState::running, RUNORDER_JOB_RUNNING));
static_assert(same_number(JobState::held, RUNORDER_JOB_HELD));
static_assert(same_number(JobState::finished, RUNORDER_JOB_FINISHED));
static_assert(same_number(JobState::blocked, RUNORDER_JOB_BLOCKED));

static_assert(same_number(Period::prime, RUNORDER_PRIME));
static_assert(same_number(Period::non_prime, RUNORDER_NON_PRIME));

static_assert(same_number(Mode::starts, RUNORDER_MODE_STARTS));
static_assert(same_number(Mode::full, RUNORDER_MODE_FULL));
static_assert(same_number(Mode::rank, RUNORDER_MODE_RANK));

static_assert(same_number(Outcome::started, RUNORDER_OUTCOME_STARTED));
static_assert(same_number(Outcome::no_place, RUNORDER_OUTCOME_NO_PLACE));
static_assert(same_number(Outcome::rejected, RUNORDER_OUTCOME_REJECTED));
static_assert(same_number(Outcome::blocked, RUNORDER_OUTCOME_BLOCKED));

static_assert(same_number(LogLevel::debug, RUNORDER_LOG_DEBUG));
static_assert(same_number(LogLevel::info, RUNORDER_LOG_INFO));
static_assert(same_number(LogLevel::warning, RUNORDER_LOG_WARNING));
static_assert(same_number(LogLevel::error, RUNORDER_LOG_ERROR));

static_assert(same_number(Reason::none, RUNORDER_REASON_NONE));
static_assert(same_number(Reason::started, RUNORDER_REASON_STARTED));
static_assert(same_number(Reason::not_reached, RUNORDER_REASON_NOT_REACHED));
static_assert(same_number(Reason::malformed, RUNORDER_REASON_MALFORMED));
static_assert(same_number(Reason::held, RUNORDER_REASON_HELD));
static_assert(same_number(Reason::blocked_by_host, RUNORDER_REASON_BLOCKED_BY_HOST));
static_assert(same_number(Reason::queue_stopped, RUNORDER_REASON_QUEUE_STOPPED));
static_assert(same_number(Reason::prime_only, RUNORDER_REASON_PRIME_ONLY));
static_assert(same_number(Reason::non_prime_only, RUNORDER_REASON_NON_PRIME_ONLY));
static_assert(same_number(Reason::dedicated_only, RUNORDER_REASON_DEDICATED_ONLY));
static_assert(same_number(Reason::dedicated_time, RUNORDER_REASON_DEDICATED_TIME));
static_assert(same_number(Reason::no_shares, RUNORDER_REASON_NO_SHARES));
static_assert(same_number(Reason::set_aside, RUNORDER_REASON_SET_ASIDE));
static_assert(same_number(Reason::never_fits, RUNORDER_REASON_NEVER_FITS));
static_assert(same_number(Reason::needs_cpus, RUNORDER_REASON_NEEDS_CPUS));
static_assert(same_number(Reason::needs_memory, RUNORDER_REASON_NEEDS_MEMORY));
static_assert(same_number(Reason::needs_gpus, RUNORDER_REASON_NEEDS_GPUS));
static_assert(same_number(Reason::reserve, RUNORDER_REASON_RESERVE));
static_assert(same_number(Reason::crosses_period, RUNORDER_REASON_CROSSES_PERIOD));
static_assert(same_number(Reason::crosses_dedicated, RUNORDER_REASON_CROSSES_DEDICATED));
static_assert(same_number(Reason::delays_top_job, RUNORDER_REASON_DELAYS_TOP_JOB));
static_assert(same_number(Reason::strict_order, RUNORDER_REASON_STRICT_ORDER));
static_assert(same_number(Reason::rejected, RUNORDER_REASON_REJECTED));
static_assert(same_number(Reason::no_place, RUNORDER_REASON_NO_PLACE));
static_assert(same_number(Reason::check_limit, RUNORDER_REASON_CHECK_LIMIT));
static_assert(same_number(Reason::started_elsewhere, RUNORDER_REASON_STARTED_ELSEWHERE));
static_assert(same_number(reason_count - 1, RUNORDER_REASON_STARTED_ELSEWHERE));

}  // namespace
}  // namespace runorder
