#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "core/shares/flat/linear_history.h"
#include "core/shares/flat/running_weight.h"
#include "core/shares/policy.h"

namespace runorder {

// AWS Batch's fair share: a share's score is its usage times its weight factor.
class FlatPolicy final : public Policy {
 public:
  FlatPolicy(const PolicyConfig& config, Names& names);

  TieBreak tie_break() const override { return TieBreak::queued_first; }
  const std::string& name_of(ShareId share) const override;

  void begin(JobValues& values) override;
  void note_run(ShareId share, JobIndex job) override;
  void note_waiting(ShareId share, std::uint32_t jobs) override;
  void settle() override;

  void price(std::span<const JobIndex> jobs, std::span<double> amounts) override;
  void charge(ShareId share, double amount) override;
  void rewind() override;
  double reserve() const override { return reserve_; }
  std::uint32_t active_count() const override { return active_.total; }
  std::string show_score(ShareId share) const override;

  std::vector<ShareReport> report(Time now) const override;
  PolicyUsage save() const override;
  std::function<void()> prepare_restore(const PolicyUsage& usage) override;
  void set_usage(std::string_view share, double amount, Time now) override;

 private:
  static constexpr std::uint32_t unlisted = UINT32_MAX;

  struct Share {
    Name name = no_name;
    std::uint32_t entry = unlisted;  // in the configuration's list
  };
  struct Account {
    double total = 0;
    LinearHistory history;
  };
  // What the latest cycle saw of a share.
  struct Presence {
    RunningJobs running;
    double throughout = 0;  // the charge of the jobs that ran for the whole span
    double usage = 0;       // when the cycle began
    std::uint32_t waiting_jobs = 0;
    bool has_jobs = false;  // running, or to consider
    bool noted = false;
  };
  struct Tally {
    double usage = 0;
    double weight_units = 0;
  };
  struct PartialRun {
    ShareId share;
    Time from;
    Time until;
    double rate;
  };
  struct ActiveCounts {
    std::uint32_t total = 0;
    std::vector<std::uint32_t> by_entry;
  };

  const ShareAccess* access_to(Name name) const override;
  ShareId share_named(Name name) override;

  std::uint32_t entry_for(std::string_view id) const;
  bool is_prefix(std::uint32_t entry) const;
  Presence& presence_of(ShareId share);
  double rate_of(const Job& job) const;
  void store_usage();
  bool is_active(ShareId share, Time now) const;
  void count_active(Time now, ActiveCounts& counts) const;
  double weight_of(std::uint32_t entry, const ActiveCounts& counts) const;
  double usage_of(ShareId share, Time now) const;

  const FlatPolicyConfig& rules_;
  const Seconds window_;
  const RunningWeight running_weight_;
  std::map<std::string_view, std::uint32_t>
      entries_;  // by identifier, or by prefix without its '*'
  bool has_prefixes_ = false;
  std::unordered_map<Name, ShareId> by_name_;
  std::vector<Share> shares_;
  std::vector<Account> accounts_;

  const CycleInput* input_ = nullptr;
  ChargeSpan span_;
  std::vector<Presence> presences_;
  std::vector<ShareId> noted_;
  RunningJobs all_running_;
  std::vector<PartialRun> partial_runs_;
  std::vector<Tally> tallies_;
  ActiveCounts active_;
  double reserve_ = 0;
};

}  // namespace runorder
