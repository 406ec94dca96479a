#include "hooks/pbs/cycle/cycle.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <utility>

#include "core/text/ascii.h"
#include "hooks/pbs/cluster/translation.h"
#include "hooks/pbs/cycle/files.h"
#include "hooks/pbs/cycle/memory.h"
#include "hooks/pbs/cycle/plan.h"
#include "hooks/pbs/server/libpbs.h"
#include "hooks/pbs/server/values.h"

namespace runorder::pbs {
namespace {

using Clock = std::chrono::steady_clock;

// A cycle may wait twice for a locked ledger, and must still end before the scheduler's alarm.
constexpr std::uint32_t lock_wait_ms = 2000;

struct Published {
  std::size_t rewritten = 0;
  bool failed_to_release = false;
};

bool is_one_of(int code, std::initializer_list<int> codes) {
  return std::ranges::count(codes, code) > 0;
}

Published publish(Connection& connection, std::span<const Alteration> alterations,
                  Clock::time_point deadline, const Log& log) {
  using namespace libpbs;
  Published published;
  std::size_t refused = 0;
  std::size_t tried = 0;
  // However late it is, one job is rewritten: a slow server must still see progress.
  for (; tried < alterations.size() && (tried == 0 || Clock::now() < deadline); ++tried) {
    const Alteration& alteration = alterations[tried];
    try {
      connection.alter_job(alteration.job->id, alteration.attributes);
      ++published.rewritten;
    } catch (const ServerError& error) {
      // It has started or gone since we looked.
      if (is_one_of(error.code(),
                    {unknown_job, job_is_running, wrong_job_state, job_has_finished})) {
        continue;
      }
      if (error.code() == unknown_resource) {
        throw std::runtime_error(fmt::format("{}; run `runorder pbs install` again", error.what()));
      }
      if (is_one_of(error.code(), {system_error, protocol_error})) throw;
      if (refused++ == 0) log(error.what());
      published.failed_to_release = published.failed_to_release || alteration.releases;
    }
  }
  if (refused > 1) log(fmt::format("the server refused to alter {} jobs in all", refused));
  if (tried < alterations.size()) {
    log(fmt::format("out of time: {} jobs are left to rewrite in the next cycle",
                    alterations.size() - tried));
  }
  return published;
}

bool counts_usage(host::Instance& instance) {
  bool has_policy = false;
  instance.list_policies([&](const runorder_policy&) { has_policy = true; });
  return has_policy;
}

void warn_of_settings(const Cluster& cluster, const PlanOptions& options, const Log& log) {
  if (!cluster.server.get("job_sort_formula").empty()) {
    log("the server's job_sort_formula overrides our order; move it to our configuration");
  }
  const bool is_strict = options.rules.strict_ordering == 1;
  if (options.pbs_is_strict &&
      (!is_strict || backfill_depth(cluster.server) != options.rules.backfill_depth)) {
    log("PBS's strict_ordering or backfill_depth differs from our configuration's; "
        "run `runorder pbs install` again");
  }
}

// A suspended job cannot be altered, and a mark left on it would keep it from resuming.
bool would_strand_a_job(const Cluster& cluster, const Log& log) {
  const auto stranded = std::ranges::find_if(cluster.jobs, [](const Job& job) {
    return job.state == JobState::suspended && job.is_held_back;
  });
  if (stranded == cluster.jobs.end()) return false;
  log(fmt::format("no job is held back in this cycle, so that {} can resume", stranded->id));
  return true;
}

// Whether the ledger now has the usage. The library logs its own failures.
bool save_usage(host::Instance& instance) try {
  instance.save();
  return true;
} catch (const host::Error& error) {
  return error.status() == RUNORDER_SYSTEM_ERROR;  // only the metrics are not written
}

// Losing what we remember is no reason to leave the jobs unordered.
void remember(const Memory& memory, const CycleSettings& settings, const Log& log) try {
  save_memory(settings.folder / memory_name, memory);
} catch (const std::runtime_error& error) {
  log(error.what());
}

// A busy scheduler runs a cycle a second, so a lasting warning is repeated only once an hour,
// however its figures change.
Log sparingly(const Log& log, std::int64_t now, Memory& memory) {
  return [&log, hour = now / 3600, &logged = memory.warnings,
          known = std::exchange(memory.warnings, {})](std::string_view message) {
    std::string gist(message);
    std::erase_if(gist, ascii::is_digit);
    const std::size_t hash = std::hash<std::string>{}(fmt::format("{} {}", hour, gist));
    if (logged.insert(hash).second && !known.contains(hash)) log(message);
  };
}

host::InstanceOptions instance_options(const CycleSettings& settings, const Log& warn) {
  return {.config_path = settings.config,
          .default_state_path = settings.folder / ledger_name,
          .log =
              [&warn](int level, const char* message) {
                if (level >= RUNORDER_LOG_WARNING) warn(message);
              },
          .lock_wait_ms = lock_wait_ms};
}

// While holds are in force, each new job costs a write to release it. Most configurations have
// rules that could bar a job, but seldom do: so try them on a stranger's endless job in each queue.
bool bars_new_jobs(const host::Library& library, const CycleSettings& settings,
                   const runorder_rules& rules, const host::CycleTable& real) {
  if (rules.has_reserve != 0 || rules.may_hold_back == 0) return rules.has_reserve != 0;
  host::Instance instance(library, {.config_path = settings.config,
                                    .flags = RUNORDER_OPEN_READ_ONLY | RUNORDER_OPEN_NO_STATE});
  host::CycleTable table(instance);
  table.now = real.now;
  table.add_pool("", RUNORDER_UNLIMITED);
  for (const runorder_queue& queue : real.queues) {
    if ((queue.flags & RUNORDER_QUEUE_STOPPED) != 0) continue;
    const std::string_view name = real.text_of(queue.name);
    table.add_job(name, table.add_queue(name));
  }
  const runorder_result result = instance.run(table.cycle(), RUNORDER_MODE_RANK);
  return std::any_of(result.reasons, result.reasons + table.jobs.size(), [](std::uint8_t reason) {
    return reason != RUNORDER_REASON_STARTED && reason != RUNORDER_REASON_CHECK_LIMIT;
  });
}

}  // namespace

bool run_cycle(Connection& connection, const CycleSettings& settings, std::int64_t now,
               const Log& log) {
  const Clock::time_point began = Clock::now();
  // `runorder pbs install` runs a cycle of its own.
  const FileDescriptor folder(settings.folder, O_RDONLY | O_DIRECTORY);
  flock(folder.get(), LOCK_EX);
  Memory memory = load_memory(settings.folder / memory_name, now);
  const Log warn = sparingly(log, now, memory);
  const host::Library library(settings.plugin);
  host::Instance instance(library, instance_options(settings, warn));

  Cluster cluster = read_cluster(connection, now);
  HistoryMark read_to{.time = now};
  if (counts_usage(instance)) {
    if (is_true(cluster.server.get("job_history_enable"))) {
      read_to = add_ended_jobs(connection, memory.history, cluster);
    } else {
      warn("jobs that end between cycles go uncharged; set server job_history_enable=True");
    }
  }

  host::CycleTable table(instance);
  const std::vector<const Job*> jobs =
      translate(cluster, {SubjobRows::enough_to_fill_the_pool, settings.trust_accounts}, table);
  const Verdicts verdicts =
      ask_library(instance, table, jobs, cluster, review_offers(cluster, memory.offers));
  // Until the ledger has them, the ended jobs must be read again.
  if (save_usage(instance)) memory.history = std::move(read_to);

  PlanOptions options{.rules = instance.get_rules(now), .window = settings.window};
  options.pbs_is_strict = settings.pbs_is_strict.at(options.rules.period);
  options.bars_new_jobs = bars_new_jobs(library, settings, options.rules, table);
  warn_of_settings(cluster, options, warn);
  const Plan plan = make_plan(cluster, verdicts, options);
  const Published published = publish(connection, plan.alterations, settings.deadline, warn);
  for (const Job* job : plan.offers) note_offer(*job, now, memory.offers);
  remember(memory, settings, log);

  log(fmt::format("{} jobs ordered, {} to start, {} held back, {} rewritten, in {:.3f} s",
                  verdicts.ranked.size(), plan.offers.size(), plan.held_back, published.rewritten,
                  std::chrono::duration<double>(Clock::now() - began).count()));
  if (!plan.holds_in_force) return false;
  if (published.failed_to_release) {
    log("no job is held back in this cycle, because the server refused to release one");
    return false;
  }
  return !would_strand_a_job(cluster, log);
}

std::size_t restore_array_limits(Connection& connection, const Log& log) {
  const Cluster cluster = read_cluster(connection, 0);
  return publish(connection, lift_array_caps(cluster), Clock::time_point::max(), log).rewritten;
}

}  // namespace runorder::pbs
