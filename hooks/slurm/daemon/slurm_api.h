#pragma once

// slurmctld's internal interface. Whatever differs between Slurm releases is in this file and in
// slurm_api.cpp; the rest of the adapter tests no version.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

#pragma GCC visibility push(default)
#ifdef __clang__
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#endif
// Slurm's headers are C, and use these words as names.
#define new slurm_new
#define operator slurm_operator
#define template slurm_template
extern "C" {
#include <config.h>
#include <slurm/slurm.h>

#define SLURM_SINCE(year, month) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))
#if !SLURM_SINCE(22, 5)
#error "runorder needs Slurm 22.05 or later"
#endif

#include <src/common/assoc_mgr.h>
#include <src/common/plugin.h>
#include <src/common/read_config.h>
#include <src/common/uid.h>
#include <src/common/xstring.h>
#include <src/slurmctld/slurmctld.h>
// These need slurmctld.h first.
#include <src/slurmctld/acct_policy.h>
#include <src/slurmctld/job_scheduler.h>
#include <src/slurmctld/licenses.h>
#include <src/slurmctld/locks.h>
#include <src/slurmctld/state_save.h>
#if SLURM_SINCE(23, 2)
#include <src/interfaces/mcs.h>
#else
#include <src/common/slurm_mcs.h>
#endif
}
#undef new
#undef operator
#undef template
#pragma GCC visibility pop

// sshare loads the plugin too, and has none of slurmctld's variables.
#pragma weak accounting_enforce
#pragma weak acct_db_conn
#pragma weak avail_node_bitmap
#pragma weak job_list
#pragma weak last_job_update
#pragma weak last_node_update
#pragma weak last_part_update
#pragma weak last_resv_update
#pragma weak part_list
#pragma weak resv_list
#pragma weak slurmctld_config
#pragma weak slurmctld_diag_stats
#pragma weak slurmctld_tres_cnt

// The signatures of the two entry points that have changed.
#if SLURM_SINCE(24, 5)
#define RUNORDER_SPRIO_PARAMETERS uid_t uid
#define RUNORDER_SPRIO_REQUEST nullptr
#elif SLURM_SINCE(23, 2)
#define RUNORDER_SPRIO_PARAMETERS void*, uid_t uid
#define RUNORDER_SPRIO_REQUEST nullptr
#else
#define RUNORDER_SPRIO_PARAMETERS const void *request, uid_t uid
#define RUNORDER_SPRIO_REQUEST request
#endif
#if SLURM_SINCE(25, 11)
#define RUNORDER_FINI_RESULT void
#else
#define RUNORDER_FINI_RESULT int
#endif

namespace runorder::slurm {

using JobDetails = std::remove_pointer_t<decltype(job_record_t::details)>;
using SlurmList = std::remove_pointer_t<decltype(job_record_t::part_ptr_list)>;

// Later releases load the plugin before the jobs, and say when to start and when the jobs are in.
inline constexpr bool slurm_starts_thread = SLURM_SINCE(23, 11);
inline constexpr bool slurm_locks_for_sprio = SLURM_SINCE(23, 2);

#if SLURM_SINCE(25, 11)
inline constexpr std::uint16_t selects_memory = SELECT_MEMORY;
inline constexpr std::uint16_t selects_cores = SELECT_CORE | SELECT_SOCKET;
#else
inline constexpr std::uint16_t selects_memory = CR_MEMORY;
inline constexpr std::uint16_t selects_cores = CR_CORE | CR_SOCKET;
#endif

// A job's priority in each of its partitions, in the order of part_ptr_list. Reading gives 0 if
// Slurm's record of them is missing or out of date.
std::uint32_t partition_priority(const job_record_t& job, std::size_t partition);
void set_partition_priorities(job_record_t& job, std::span<const std::uint32_t> priorities);

// Gives the first pending task of an array the record, and the other tasks a new one.
void split_first_task(job_record_t& array);

// How many nodes Slurm gives a job that named a range of them, if that many are free.
std::uint32_t most_nodes_of(const job_record_t& job);

bool coordinates_account_of(uid_t uid, const job_record_t& job);

// `request` is what RUNORDER_SPRIO_REQUEST gives. Later releases filter in sprio itself.
bool sprio_asks_for(const void* request, const job_record_t& job, const part_record_t& partition);
SlurmList* new_sprio_list();
void add_sprio_line(SlurmList* list, const job_record_t& job, const part_record_t& partition,
                    std::uint32_t priority);

// The entry points of a stock priority plugin that we call; those that a release lacks are null.
struct StockPlugin {
  plugin_context_t* context = nullptr;
  void (*reconfig)(bool assoc_clear) = nullptr;
  void (*set_assoc_usage)(slurmdb_assoc_rec_t* assoc) = nullptr;
  void (*job_end)(job_record_t* job) = nullptr;
  double (*calc_fs_factor)(long double usage, long double shares) = nullptr;
  void (*thread_start)() = nullptr;
};
StockPlugin load_stock_plugin(const char* type);

}  // namespace runorder::slurm
