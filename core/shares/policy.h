#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/config/job_values.h"
#include "core/shares/charge_span.h"
#include "core/shares/share_directory.h"
#include "core/shares/share_report.h"

namespace runorder {

// A fair-share policy: it keeps usage, and gives each share a score, of which the lowest goes next.
// A cycle calls begin(), then the note_*() functions for its jobs, settle(), and then charge().
// Stored usage changes only in settle(), and there all or nothing.
class Policy : protected ShareDirectory::Listing {
 public:
  static constexpr ShareId no_parent = UINT32_MAX;

  // What decides between shares with equal scores.
  enum class TieBreak : std::uint8_t { queued_first, sort_keys };

  Policy(const Policy&) = delete;
  Policy& operator=(const Policy&) = delete;
  virtual ~Policy() = default;

  const PolicyConfig& config() const { return config_; }
  PolicyKind kind() const { return kind_of(config_); }
  virtual TieBreak tie_break() const = 0;

  ShareId share_of(const Job& job, Name queue) { return directory_.share_of(job, queue); }
  virtual const std::string& name_of(ShareId share) const = 0;
  // The group that competes on the share's behalf, or no_parent at the top.
  virtual ShareId parent_of(ShareId /*share*/) const { return no_parent; }
  virtual bool is_group(ShareId /*share*/) const { return false; }
  // Whether the share's jobs may never run.
  virtual bool bars(ShareId /*share*/) const { return false; }

  virtual void begin(JobValues& values) = 0;
  virtual void note_run(ShareId share, JobIndex job) = 0;  // running or finished
  virtual void note_waiting(ShareId share, std::uint32_t jobs) = 0;
  virtual void note_present(ShareId /*share*/) {}  // has a job, though none to consider
  virtual void settle() = 0;

  // Never negative. Within a cycle it stays at its address and only grows.
  const double& score(ShareId share) const { return scores_[share]; }
  // What starting each of up to Formula::max_rows jobs would cost; never negative.
  virtual void price(std::span<const JobIndex> jobs, std::span<double> amounts) = 0;
  // Counts that much as started, for the rest of the cycle.
  virtual void charge(ShareId share, double amount) = 0;
  void charge_job(ShareId share, JobIndex job) {
    double amount = 0;
    price({&job, 1}, {&amount, 1});
    charge(share, amount);
  }
  // Takes back the cycle's charge() calls.
  virtual void rewind() = 0;
  // The fraction of a pool's CPUs to keep free, and for how many active shares.
  virtual double reserve() const { return 0; }
  virtual std::uint32_t active_count() const { return 0; }
  // The score with its parts, such as "2.5 (usage 10 x weight 0.25)".
  virtual std::string show_score(ShareId share) const = 0;
  Seconds clock_behind(Time now) const { return mark_.charged_until.value_or(now) - now; }

  virtual std::vector<ShareReport> report(Time now) const = 0;
  virtual PolicyUsage save() const = 0;
  // Does all that can fail, and returns the step that puts the usage in force.
  [[nodiscard]] virtual std::function<void()> prepare_restore(const PolicyUsage& usage) = 0;
  virtual void set_usage(std::string_view share, double amount, Time now) = 0;

 protected:
  Policy(const PolicyConfig& config, Names& names)
      : config_(config), names_(names), directory_(config.share_by, names, *this) {}

  const PolicyConfig& config_;
  Names& names_;
  ShareDirectory directory_;
  ChargeMark mark_;
  std::vector<double> scores_;
};

// `config` and `names` must outlive the policy.
std::unique_ptr<Policy> make_policy(const PolicyConfig& config, Names& names);

}  // namespace runorder
