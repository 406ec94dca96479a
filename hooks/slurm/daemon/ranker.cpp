#include "hooks/slurm/daemon/ranker.h"

#include <algorithm>
#include <array>

#include "hooks/slurm/daemon/job_changes.h"
#include "hooks/slurm/daemon/reading/settings_reader.h"
#include "hooks/slurm/daemon/slurm_tools.h"

namespace runorder::slurm {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::int64_t name_seconds = 3600;
// Unless asked for a full run, Slurm's main scheduler looks at this many jobs by default.
constexpr std::uint32_t usual_queue_depth = 100;

double milliseconds(Clock::duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

}  // namespace

Ranker::Outcome Ranker::pass(const Pacer& pacer) {
  const Clock::time_point began = Clock::now();
  const std::int64_t previous_look = image_.now;
  look(pacer);
  const runorder_result result = rank();
  make_plan(table_, verdicts_,
            {rules_, site_rules_.instance().api().reason_code, pacer.hold_seconds(),
             pacer.notice_seconds()},
            plan_);
  write_back();
  reader_.remember(plan_, image_);

  if ((slurm_conf.debug_flags & DEBUG_FLAG_PRIO) != 0) {
    log_var(LOG_LEVEL_INFO, "runorder: pass: %zu waiting, %zu changed, %.3f ms, %.3f ms locked",
            image_.waiting.size(), plan_.updates.size(), milliseconds(Clock::now() - began),
            milliseconds(locked_));
  }
  return {.was_fruitful = plan_.reorders_or_holds,
          .saw_a_run_end = std::ranges::any_of(
              image_.runs, [&](const Run& run) { return run.end_time >= previous_look; }),
          .next_pass = std::min(plan_.next_pass, result.next_change)};
}

void Ranker::charge() {
  look(Pacer{});
  rank();
}

void Ranker::reload() {
  if (site_rules_.reload()) run_tracker_ = {};  // its handles were the old instance's
  reader_.forget();
  names_expire_ = 0;
  settings_reported_ = false;
}

void Ranker::look(const Pacer& pacer) {
  host::Instance& instance = site_rules_.instance();
  const ControllerLock lock(WRITE_LOCK);
  const Clock::time_point locked = Clock::now();
  image_.now = time(nullptr);
  rules_ = instance.get_rules(image_.now);
  admission_.set_rules(rules_, pacer.hold_seconds(), pacer.notice_seconds());
  reader_.read({instance, rules_, plan_.front, admission_.changed_jobs(), charged_until_ - 1},
               image_);
  admission_.begin_pass();
  if (!settings_reported_) report_settings();
  locked_ = Clock::now() - locked;
}

runorder_result Ranker::rank() {
  host::Instance& instance = site_rules_.instance();
  if (image_.now >= names_expire_) {
    users_.clear();
    groups_.clear();
    names_expire_ = image_.now + name_seconds;
  }
  run_tracker_.add_forgotten_runs(image_);
  table_.build(image_, rules_, [this](const Owner& owner) { return names_of(owner); });

  const runorder_result result = rank_rows(instance, table_, rules_, verdicts_);
  charged_until_ = image_.now;
  return result;
}

void Ranker::write_back() {
  if (plan_.updates.empty() && image_.stale_notes.empty()) return;
  {
    const ControllerLock lock(WRITE_LOCK);
    const Clock::time_point locked = Clock::now();
    carry_out(plan_, admission_.changed_jobs());
    for (const std::uint32_t id : image_.stale_notes) {
      job_record_t* job = find_job_record(id);
      if (job != nullptr && !is_waiting(*job)) let_go(*job);
    }
    // Backfill starts afresh when this moves, so a mere renewal leaves it alone.
    if (plan_.reorders_or_holds) last_job_update = time(nullptr);
    locked_ += Clock::now() - locked;
  }
  if (plan_.frees_a_start) schedule(plan_.deepest_start >= usual_queue_depth);
}

void Ranker::report_settings() {
  host::Instance& instance = site_rules_.instance();
  const bool period_ends = rules_.period_end != RUNORDER_NEVER;
  const std::array periods{rules_, period_ends ? instance.get_rules(rules_.period_end) : rules_};
  for (const Finding& finding : check_settings(read_settings(image_), periods)) {
    log_line(finding.defeats_rules ? RUNORDER_LOG_ERROR : RUNORDER_LOG_INFO, finding.text);
  }
  settings_reported_ = true;
}

// Looking a name up may take a trip over the network, so it is never done under the locks.
std::pair<runorder_name, runorder_name> Ranker::names_of(const Owner& owner) {
  const auto handle = [&](auto& known, std::uint32_t id, auto look_up) {
    if (const auto found = known.find(id); found != known.end()) return found->second;
    const std::string name = take_text(look_up(id));
    return known[id] =
               site_rules_.instance().register_name(name.empty() ? std::to_string(id) : name);
  };
  return {handle(users_, owner.user_id, uid_to_string_or_null),
          handle(groups_, owner.group_id, gid_to_string_or_null)};
}

}  // namespace runorder::slurm
