#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/shares/policy.h"
#include "core/shares/tree/stepped_decay.h"

namespace runorder {

// OpenPBS's fair share: at each level of a tree, a node's score is its usage over its fraction of
// the machine. Fractions are single precision, as there, so that the same shares tie.
class TreePolicy final : public Policy, public ShareFigures {
 public:
  TreePolicy(const PolicyConfig& config, Names& names);

  TieBreak tie_break() const override { return TieBreak::sort_keys; }
  const std::string& name_of(ShareId share) const override;
  ShareId parent_of(ShareId share) const override;
  bool is_group(ShareId share) const override { return nodes_[share].is_group; }
  bool bars(ShareId share) const override;

  void begin(JobValues& values) override;
  void note_run(ShareId share, JobIndex job) override;
  void note_waiting(ShareId share, std::uint32_t jobs) override;
  void note_present(ShareId share) override { presences_[share].has_jobs = true; }
  void settle() override;

  void price(std::span<const JobIndex> jobs, std::span<double> amounts) override;
  void charge(ShareId share, double amount) override;
  void rewind() override;
  std::string show_score(ShareId share) const override;
  double figure(Field field, const Job& job, Name queue) override;

  std::vector<ShareReport> report(Time now) const override;
  PolicyUsage save() const override;
  std::function<void()> prepare_restore(const PolicyUsage& usage) override;
  void set_usage(std::string_view share, double amount, Time now) override;

 private:
  // The configuration's nodes come first; the rest are members of `unknown`.
  struct Node {
    Name name = no_name;
    ShareId parent = TreeNode::root;
    float local_fraction = 0;  // among its siblings
    float fraction = 0;
    bool is_group = false;
  };
  struct Account {
    double own = 0;  // decayed usage of the node's own jobs
    double total = 0;
    double group_offset = 1;  // OpenPBS starts every group at 1, and lets a usage file set another
    bool recorded = false;
  };
  struct Presence {
    double running = 0;
    std::uint32_t waiting_jobs = 0;
    bool has_jobs = false;
  };
  struct Run {
    JobIndex job;
    ShareId share;
    Time from;
    Time until;
    double amount;
  };
  struct Figures {
    float tree_usage = 0;
    double factor = 0;
  };

  using Division = std::pair<std::size_t, std::uint32_t>;  // nodes, and unlisted members

  const ShareAccess* access_to(Name name) const override;
  ShareId share_named(Name name) override;

  bool is_listed(ShareId share) const { return share < rules_.tree.size(); }
  double shares_of(ShareId share) const {
    return is_listed(share) ? static_cast<double>(rules_.tree[share].shares) : 1;
  }
  static double score_of(double usage, float fraction) {
    return fraction > 0 ? usage / fraction : std::numeric_limits<double>::infinity();
  }
  bool is_member(ShareId share) const;
  std::uint32_t unknown_members() const;
  SteppedDecay decay_until(Time now) const;
  std::vector<Account> initial_accounts() const;
  void take_seeds(const UsageSeeds& seeds);
  void price_runs();
  void add_up(std::vector<double>& usages) const;
  void apply_to_accounts(const SteppedDecay& decay);
  void store_usage();
  void divide(std::vector<Node>& nodes, std::uint32_t unlisted_members) const;
  void compute_figures();
  void add_usage(std::vector<double>& usages, ShareId share, double amount) const;

  const TreePolicyConfig& rules_;
  const ShareAccess closed_{.is_closed = true};
  std::unordered_map<Name, ShareId> by_name_;
  std::vector<Node> nodes_;
  std::vector<double> children_shares_;  // of each listed node's listed children
  Division divided_for_;
  std::vector<Account> accounts_;
  std::optional<Time> last_decay_;

  JobValues* values_ = nullptr;
  ChargeSpan span_;
  bool seeding_ = false;
  bool has_initial_usage_ = false;
  std::vector<Presence> presences_;
  std::vector<Run> runs_;
  std::vector<double> opening_usages_;  // of each node with all below it, when the cycle began
  std::vector<double> usages_;          // the same, with the cycle's charges
  std::vector<Figures> figures_;        // empty until a formula or sort key asks
};

}  // namespace runorder
