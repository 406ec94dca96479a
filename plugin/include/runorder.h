/* runorder: decides which batch jobs run next. This header is all that a host needs.
 *
 * Loading     dlopen() the library, dlsym() RUNORDER_ENTRY_NAME and call it with
 *             RUNORDER_ABI_MAJOR. It returns the table of functions.
 * Growth      The table and the structs only grow at their end. Zero each struct that you pass,
 *             then set its `size`, if it has one, to its sizeof.
 * Threads     One thread at a time per instance. Instances are independent of each other.
 * Ownership   The library copies strings passed to it. It borrows a cycle's tables (see
 *             runorder_cycle). What it returns is its own, for the lifetime stated.
 * Failure     A failing call returns a status and leaves the instance usable; last_error() has the
 *             text. Give up a cycle in which a call fails; the next one starts afresh. Failures
 *             other than RUNORDER_BAD_CALL are also logged; one that recurs, once an hour.
 * Time        Epoch seconds, always from the host. The library reads the clock only for its log
 *             and to time cycles for the metrics.
 */
#ifndef RUNORDER_H
#define RUNORDER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RUNORDER_ABI_MAJOR 1
#define RUNORDER_ABI_MINOR 0
#define RUNORDER_ENTRY_NAME "runorder_get_api"

#define RUNORDER_NEVER INT64_MAX   /* a time that does not come */
#define RUNORDER_UNLIMITED (-1)    /* a resource that a pool does not limit */
#define RUNORDER_UNSET (-1)        /* a setting left to the configuration */
#define RUNORDER_NO_JOB UINT32_MAX /* in place of an index into the job table */

typedef struct runorder_instance runorder_instance;

/* A registered name of a user, group, account, share, queue, pool or resource. 0 is "none". */
typedef uint32_t runorder_name;

typedef enum runorder_status {
  RUNORDER_OK = 0,
  RUNORDER_BAD_CONFIG = 1, /* the administrator's fault: the message has file, line and remedy */
  RUNORDER_BAD_CALL = 2,   /* the host's fault: a null pointer, bad index, or call out of order */
  RUNORDER_NO_MEMORY = 3,
  RUNORDER_STATE_ERROR = 4, /* the usage ledger cannot be read or written; ordering still works */
  RUNORDER_SYSTEM_ERROR = 5
} runorder_status;

/* ---- Instances ---- */

enum { RUNORDER_LOG_DEBUG, RUNORDER_LOG_INFO, RUNORDER_LOG_WARNING, RUNORDER_LOG_ERROR };

enum {
  /* Read the ledger, if there is one, but write nothing: no ledger, metrics or log file. */
  RUNORDER_OPEN_READ_ONLY = 1,
  /* Use no ledger, even if the configuration names one. */
  RUNORDER_OPEN_NO_STATE = 2
};

typedef struct runorder_options {
  uint32_t size;
  uint32_t flags;          /* RUNORDER_OPEN_* */
  const char* config_path; /* the configuration file; with config_text, only its name and folder */
  const char* config_text; /* if not NULL, used in place of the file. Both NULL: the defaults */
  const char* state_path;  /* the usage ledger; overrides the configuration's. May be NULL */
  const char* default_state_path; /* used if neither of the two names a ledger. May be NULL */
  /* Gets one line per call, on the calling thread. It must not call the library. May be NULL. */
  void (*log)(void* context, int level, const char* message);
  void* log_context;
  uint32_t lock_wait_ms; /* how long to wait for a ledger that is locked; 0: 10 seconds */
  uint32_t reserved;     /* 0 */
} runorder_options;

/* ---- What a host passes each cycle ---- */

/* Nodes that a set of queues shares. Capacity, strict ordering, backfill and the reserve work per
 * pool. Amounts are totals, including what running jobs hold, or RUNORDER_UNLIMITED. */
typedef struct runorder_pool {
  int64_t ncpus;
  int64_t mem_kb;
  int64_t ngpus;
  runorder_name name; /* for messages; may be 0 */
  uint32_t reserved;  /* 0 */
} runorder_pool;

enum { RUNORDER_QUEUE_STOPPED = 1 };

typedef struct runorder_queue {
  runorder_name name;     /* required and unique */
  uint32_t pool;          /* index into the cycle's pools */
  int32_t priority;       /* higher first; equal priorities keep the table's order */
  int32_t backfill_depth; /* the queue's own, or RUNORDER_UNSET */
  uint32_t flags;         /* RUNORDER_QUEUE_* */
} runorder_queue;

enum {
  RUNORDER_JOB_QUEUED = 0,
  RUNORDER_JOB_RUNNING = 1,
  RUNORDER_JOB_HELD = 2,
  /* A run that has ended. Pass it at least until a cycle whose `now` is after its end_time; passing
   * it for longer charges nothing twice. A requeued job has one such row per ended run. */
  RUNORDER_JOB_FINISHED = 3,
  /* The host would not start it now (a dependency, begin time, limit or licence). Like a held job,
   * it takes no turn and blocks nobody. */
  RUNORDER_JOB_BLOCKED = 4
};

enum {
  RUNORDER_JOB_HAS_CHARGE = 1, /* `charge` is set */
  /* The owner chose the account or share and nothing vouches for it. Unless the policy lists it,
   * the job counts towards its owner's own share. */
  RUNORDER_JOB_UNVOUCHED = 2,
  /* The same job as the row before, in another queue. At most one of the rows starts and is
     charged. */
  RUNORDER_JOB_ALTERNATIVE = 4,
  /* In a batch call: the host will refuse to start this job. */
  RUNORDER_JOB_REJECT = 8
};

/* A row with a value out of range is set aside as RUNORDER_REASON_MALFORMED; the rest are ordered.
 */
typedef struct runorder_job {
  uint64_t id;           /* the host's key, the same in every cycle */
  int64_t submit_time;   /* 0 to 2^42 - 1, like the other times */
  int64_t eligible_time; /* since when nothing of the host's holds it; 0: since submit_time */
  int64_t start_time;    /* running and finished jobs */
  int64_t end_time;      /* finished jobs; a run counts as at least one second */
  int64_t
      walltime_seconds;  /* requested, below 2^32; 0: none, so it is planned to last five years */
  int64_t cput_seconds;  /* requested CPU time, below 2^42; 0: none */
  int64_t mem_kb;        /* below 2^44 */
  double charge;         /* what a second of the job costs, in place of ncpus; 0 to 1e15 */
  int32_t ncpus;         /* below 2^27 */
  int32_t ngpus;         /* below 2^27 */
  int32_t priority;      /* higher first */
  uint32_t qos_priority; /* for sort keys and formulas */
  uint32_t submit_rank;  /* orders jobs of one second, below 2^20; then the table's order does */
  uint32_t queue;        /* index into the cycle's queues */
  runorder_name user;
  runorder_name group;
  runorder_name account;
  runorder_name share;
  uint32_t state; /* RUNORDER_JOB_QUEUED ... */
  uint32_t flags; /* RUNORDER_JOB_HAS_CHARGE ... */
} runorder_job;

/* Usage that a share tree starts from. */
typedef struct runorder_usage_seed {
  const char* share;
  double usage;
} runorder_usage_seed;

/* The struct itself is copied. The tables are borrowed: keep them unchanged until the cycle has
 * ended and you have made your last describe_job() or explain_job() call about it. */
typedef struct runorder_cycle {
  uint32_t size;
  uint32_t pool_size;  /* sizeof(runorder_pool) */
  uint32_t queue_size; /* sizeof(runorder_queue) */
  uint32_t job_size;   /* sizeof(runorder_job) */
  int64_t now;         /* read the clock before the jobs, so that no earlier start is missed */
  const runorder_pool* pools;
  const runorder_queue* queues;
  const runorder_job* jobs;
  uint32_t pool_count;
  uint32_t queue_count;
  uint32_t job_count;
  /* The site's own numeric resources: job j's value for resource_names[r] is
   * resource_values[j * resource_count + r]. One that is not passed, or NaN, counts as 0. */
  uint32_t resource_count;
  const runorder_name* resource_names;
  const double* resource_values;
  /* A job's name in messages, valid until the next such call. NULL: its id is printed. */
  const char* (*job_name)(void* context, uint32_t job);
  void* job_name_context;
  /* Taken by each share tree that has no usage yet, as its usage up to `now`, and by no other. */
  const runorder_usage_seed* usage_seeds;
  uint32_t usage_seed_count;
  uint32_t has_usage_seeds; /* 1 if the seeds, even none, are to be taken */
  int64_t usage_as_of;      /* when the seeds last decayed */
} runorder_cycle;

/* ---- What a host gets back ---- */

typedef enum runorder_mode {
  /* Stop once nothing more can start. The starts and top jobs are those of RUNORDER_MODE_FULL, but
   * `order` leaves out jobs that could not start. */
  RUNORDER_MODE_STARTS = 0,
  /* Try every job, even on a full machine, up to a strict stop. */
  RUNORDER_MODE_FULL = 1,
  /* For a host that only takes a ranking: rank every job as if those ahead of it had started, and
   * mark the ones to hold back. Nothing is taken to have started until it is passed as running. */
  RUNORDER_MODE_RANK = 2
} runorder_mode;

/* Why a job waits. Numbers and reason_code() names never change; new ones may be added. */
typedef enum runorder_reason {
  RUNORDER_REASON_NONE = 0,               /* running or finished */
  RUNORDER_REASON_STARTED = 1,            /* started; in a ranking, it can start now */
  RUNORDER_REASON_NOT_REACHED = 2,        /* the cycle ended before its turn */
  RUNORDER_REASON_MALFORMED = 3,          /* a value in its row is out of range */
  RUNORDER_REASON_HELD = 4,               /* RUNORDER_JOB_HELD */
  RUNORDER_REASON_BLOCKED_BY_HOST = 5,    /* RUNORDER_JOB_BLOCKED or RUNORDER_OUTCOME_BLOCKED */
  RUNORDER_REASON_QUEUE_STOPPED = 6,      /* RUNORDER_QUEUE_STOPPED */
  RUNORDER_REASON_PRIME_ONLY = 7,         /* its queue is open in prime time only */
  RUNORDER_REASON_NON_PRIME_ONLY = 8,     /* its queue is open in non-prime time only */
  RUNORDER_REASON_DEDICATED_ONLY = 9,     /* its queue is open in dedicated time only */
  RUNORDER_REASON_DEDICATED_TIME = 10,    /* it is dedicated time, and its queue is closed */
  RUNORDER_REASON_NO_SHARES = 11,         /* its share of the tree is zero */
  RUNORDER_REASON_SET_ASIDE = 12,         /* rejected too often; waiting out the pause */
  RUNORDER_REASON_NEVER_FITS = 13,        /* larger than its pool */
  RUNORDER_REASON_NEEDS_CPUS = 14,        /* too few CPUs are free */
  RUNORDER_REASON_NEEDS_MEMORY = 15,      /* too little memory is free */
  RUNORDER_REASON_NEEDS_GPUS = 16,        /* too few GPUs are free */
  RUNORDER_REASON_RESERVE = 17,           /* it would use the compute reservation */
  RUNORDER_REASON_CROSSES_PERIOD = 18,    /* it would run past the end of the period */
  RUNORDER_REASON_CROSSES_DEDICATED = 19, /* it would run into, or out of, dedicated time */
  RUNORDER_REASON_DELAYS_TOP_JOB = 20,    /* it would delay a planned start */
  RUNORDER_REASON_STRICT_ORDER = 21,      /* behind a job that cannot start */
  RUNORDER_REASON_REJECTED = 22,          /* the host refused it */
  RUNORDER_REASON_NO_PLACE = 23,          /* RUNORDER_OUTCOME_NO_PLACE */
  RUNORDER_REASON_CHECK_LIMIT = 24,       /* max_job_check jobs were tried before it */
  RUNORDER_REASON_STARTED_ELSEWHERE = 25  /* an alternative row of the same job started */
} runorder_reason;

typedef enum runorder_outcome {
  RUNORDER_OUTCOME_STARTED = 0,
  RUNORDER_OUTCOME_NO_PLACE = 1, /* no nodes suit it now: treated as a job that does not fit */
  RUNORDER_OUTCOME_REJECTED = 2, /* refused: it uses its turn, and stops a strict order */
  RUNORDER_OUTCOME_BLOCKED = 3   /* at a limit of the host's: it takes no turn and blocks nobody */
} runorder_outcome;

enum { RUNORDER_PRIME = 0, RUNORDER_NON_PRIME = 1 };

typedef struct runorder_top_job {
  int64_t start_time; /* planned */
  uint32_t job;
  uint32_t reserved;
} runorder_top_job;

/* Valid until the instance's next cycle, reload() or close(). Jobs are indexes into the job table.
 */
typedef struct runorder_result {
  uint32_t size;
  uint32_t period;         /* RUNORDER_PRIME or RUNORDER_NON_PRIME */
  int64_t period_end;      /* or RUNORDER_NEVER */
  int64_t next_change;     /* the next change of period or dedicated time, or RUNORDER_NEVER */
  const uint32_t* order;   /* the jobs tried, in order; or the ranking */
  const uint32_t* started; /* in order */
  const runorder_top_job* top_jobs;
  const uint8_t* reasons; /* a runorder_reason for each row of the job table */
  /* RUNORDER_MODE_RANK only, else NULL. For each row, 1 if the rules forbid its start even should
   * the host find room for it. While a compute reservation is in force, that is every job under it
   * that cannot start now: the room that it would find first is the reserve. */
  const uint8_t* hold_back;
  uint32_t order_count;
  uint32_t started_count;
  uint32_t top_job_count;
  uint32_t malformed_count;
} runorder_result;

/* ---- Looking at the rules and the usage ---- */

/* The rules in force at a time, as far as a host must fit itself to them. */
typedef struct runorder_rules {
  uint32_t size;
  uint32_t period;         /* RUNORDER_PRIME or RUNORDER_NON_PRIME */
  int64_t period_end;      /* or RUNORDER_NEVER */
  int32_t strict_ordering; /* 1, 0, or RUNORDER_UNSET if the configuration is silent (as 0) */
  int32_t backfill_depth;  /* the site's; 0 if backfill is off */
  uint32_t round_robin;
  uint32_t by_queue;
  uint32_t fair_share;    /* 1 if some queue is ordered by a policy */
  uint32_t has_reserve;   /* 1 if such a policy has a compute reservation */
  uint32_t may_hold_back; /* 1 if a ranking can mark jobs to hold back */
  uint32_t site_resource_count;
  const char* const* site_resources; /* to pass each cycle; valid until reload() or close() */
} runorder_rules;

/* One option, written as in the configuration file. */
typedef struct runorder_setting {
  uint32_t size;
  uint32_t is_default; /* 1 if both values are the default */
  const char* key;
  const char* prime_value;
  const char* non_prime_value;
} runorder_setting;

typedef struct runorder_tag {
  const char* key;
  const char* value;
} runorder_tag;

enum { RUNORDER_POLICY_FLAT = 0, RUNORDER_POLICY_TREE = 1 };

typedef struct runorder_policy {
  uint32_t size;
  uint32_t kind; /* RUNORDER_POLICY_* */
  const char* name;
  const char* share_by;
  int64_t decay_seconds;
  double decay_factor;          /* trees */
  uint32_t compute_reservation; /* flat policies */
  uint32_t tag_count;
  const runorder_tag* tags;
} runorder_policy;

/* A share as it stood at the start of the last cycle, with its history decayed to the time asked.
 */
typedef struct runorder_share {
  uint32_t size;
  uint32_t depth; /* in a tree, 0 is the root; in a flat policy, 1 */
  const char* policy;
  const char* name;         /* a listed prefix that nobody uses yet appears with its '*' */
  const char* parent;       /* trees: NULL for the root */
  double weight;            /* flat: the weight factor in effect; tree: its shares */
  double target;            /* the fraction that it is due, 0 to 1; flat: among the active shares */
  double configured_target; /* flat: the fraction if just the listed shares were all active */
  double delivered;         /* its fraction of the policy's decayed usage */
  double usage;             /* flat: a mean charge, such as CPUs; tree: decayed usage */
  double score;             /* the lowest goes next; infinite with zero shares */
  double history;           /* decayed past usage; flat: in charge-seconds */
  double total;             /* all charged to it, without decay; set_usage() sets it too */
  double running;           /* the charge of its running jobs */
  uint32_t waiting_jobs;
  uint32_t active;
  uint32_t listed; /* 1 if the configuration names it or its prefix */
  uint32_t is_group;
} runorder_share;

/* An administrator's new value for one share's `history`. */
typedef struct runorder_usage_change {
  const char* policy;
  const char* share; /* in a tree, not a group. NULL: every share of the policy, with `history` 0 */
  double history;    /* 0 to 1e30 */
} runorder_usage_change;

/* Visitors must not call the library. What they are given is valid during the call only. */
typedef void (*runorder_setting_visitor)(void* context, const runorder_setting* setting);
typedef void (*runorder_notice_visitor)(void* context, const char* notice);
typedef void (*runorder_policy_visitor)(void* context, const runorder_policy* policy);
typedef void (*runorder_share_visitor)(void* context, const runorder_share* share);

/* ---- The functions ---- */

typedef struct runorder_api {
  uint32_t size;
  uint16_t abi_major;
  uint16_t abi_minor;
  const char* version; /* the release, such as "1.0.0" */

  /* On failure *instance is NULL and the message is in `error` (which may be NULL), cut to fit. A
   * ledger that cannot be used does not fail it: that is logged, and save() reports it. */
  runorder_status (*open)(const runorder_options* options, runorder_instance** instance,
                          char* error, size_t error_size);
  /* Does not save. NULL is allowed. Close every instance before dlclose(). */
  void (*close)(runorder_instance* instance);
  /* The text of the last failure; never NULL; valid until the next call on the instance. */
  const char* (*last_error)(const runorder_instance* instance);
  /* Reads the configuration file again. A bad one leaves the old rules in force; a good one keeps
   * the usage and the registered names. Not during an interactive cycle. */
  runorder_status (*reload)(runorder_instance* instance);
  /* Writes the ledger and the metrics, and takes up an administrator's changes to usage. It may
   * wait for the disk, so call it outside the host's locks. Durable once it returns RUNORDER_OK.
   * After a failure the usage stays in memory, and the next save tries again. A read-only instance
   * only reads the ledger. Not during an interactive cycle. */
  runorder_status (*save)(runorder_instance* instance);

  /* The same text always gives the same handle, valid until close(). "" gives 0. */
  runorder_status (*register_name)(runorder_instance* instance, const char* text, size_t length,
                                   runorder_name* name);

  /* Batch: one whole cycle, in which every job that the rules allow and that fits is started. */
  runorder_status (*run)(runorder_instance* instance, const runorder_cycle* cycle,
                         runorder_mode mode, runorder_result* result);

  /* Interactive: begin(), then next() and report() in turn, then end(), at any point. The mode is
   * RUNORDER_MODE_STARTS or RUNORDER_MODE_FULL. begin() abandons a cycle that was not ended. */
  runorder_status (*begin)(runorder_instance* instance, const runorder_cycle* cycle,
                           runorder_mode mode);
  /* The next job that the rules allow and that fits its pool, or RUNORDER_NO_JOB at the end. */
  runorder_status (*next)(runorder_instance* instance, uint32_t* job);
  /* What became of the job that next() gave. */
  runorder_status (*report)(runorder_instance* instance, runorder_outcome outcome);
  /* `result` may be NULL. */
  runorder_status (*end)(runorder_instance* instance, runorder_result* result);

  /* A reason's stable name, such as "needs_cpus"; "unknown" for any other number. */
  const char* (*reason_code)(uint32_t reason);
  /* About a job of the last ended cycle; *text is valid until the next call on the instance.
   * describe_job() gives one sentence, cheaply. explain_job() gives several lines: the job's place,
   * the rule that put it there, and what would move it; it takes time in proportion to that place.
   */
  runorder_status (*describe_job)(runorder_instance* instance, uint32_t job, const char** text);
  runorder_status (*explain_job)(runorder_instance* instance, uint32_t job, const char** text);

  runorder_status (*get_rules)(runorder_instance* instance, int64_t now, runorder_rules* rules);
  runorder_status (*list_settings)(runorder_instance* instance, runorder_setting_visitor visit,
                                   void* context);
  /* What is valid but deserves a look at that time, such as a stale holidays file. */
  runorder_status (*list_notices)(runorder_instance* instance, int64_t now,
                                  runorder_notice_visitor visit, void* context);
  runorder_status (*list_policies)(runorder_instance* instance, runorder_policy_visitor visit,
                                   void* context);
  /* Policy by policy; a tree's nodes come parents first. */
  runorder_status (*list_shares)(runorder_instance* instance, int64_t now,
                                 runorder_share_visitor visit, void* context);

  /* Replaces history as of `now`: the changes in order, all or none. save() makes them durable,
   * and other instances on the ledger take them up at their next save(). Not during an interactive
   * cycle. `change_size` is sizeof(runorder_usage_change). */
  runorder_status (*set_usage)(runorder_instance* instance, int64_t now,
                               const runorder_usage_change* changes, uint32_t change_count,
                               uint32_t change_size);
  /* The ledger in use, or "" if there is none; valid until reload() or close(). */
  const char* (*state_path)(const runorder_instance* instance);
} runorder_api;

/* The one exported symbol. NULL if the library does not speak that major version. */
const runorder_api* runorder_get_api(uint32_t abi_major);
typedef const runorder_api* (*runorder_get_api_function)(uint32_t abi_major);

#ifdef __cplusplus
}
#endif

#endif
