#include "core/shares/tree/tree_policy.h"

#include <fmt/core.h>

#include <array>

#include "core/text/percent.h"

namespace runorder {
namespace {

// A formula that fails, or gives a negative amount, charges nothing.
double usable(double amount) { return amount > 0 ? std::min(amount, limits::usage) : 0; }

}  // namespace

TreePolicy::TreePolicy(const PolicyConfig& config, Names& names)
    : Policy(config, names), rules_(std::get<TreePolicyConfig>(config.kind)) {
  const std::size_t count = rules_.tree.size();
  nodes_.resize(count);
  children_shares_.resize(count);
  for (ShareId share = 0; share < count; ++share) {
    const TreeNode& listed = rules_.tree[share];
    nodes_[share].name = names.intern(listed.name);
    nodes_[share].parent = listed.parent;
    nodes_[listed.parent].is_group = true;
    by_name_.emplace(nodes_[share].name, share);
    children_shares_[listed.parent] += static_cast<double>(listed.shares);
  }
  nodes_[TreeNode::unknown].is_group = true;
  divide(nodes_, 0);
  accounts_ = initial_accounts();
  has_initial_usage_ = std::ranges::any_of(accounts_, &Account::recorded);
  presences_.resize(count);
}

std::vector<TreePolicy::Account> TreePolicy::initial_accounts() const {
  std::vector<Account> accounts;
  accounts.reserve(rules_.tree.size());
  for (const TreeNode& node : rules_.tree) {
    accounts.push_back({node.initial_usage, node.initial_usage, 1, node.initial_usage > 0});
  }
  return accounts;
}

const ShareAccess* TreePolicy::access_to(Name name) const {
  const auto known = by_name_.find(name);
  if (known == by_name_.end() || !is_listed(known->second)) {
    return nullptr;
  }
  // A job of the root or of `unknown` itself would have no usage of its own to answer for.
  return known->second <= TreeNode::unknown ? &closed_ : &rules_.tree[known->second].access;
}

ShareId TreePolicy::share_named(Name name) {
  if (const auto known = by_name_.find(name); known != by_name_.end()) {
    return known->second;
  }
  // nodes_ grows last, so a failure on the way leaves only spare room behind.
  const auto share = static_cast<ShareId>(nodes_.size());
  accounts_.resize(share + 1);
  presences_.resize(share + 1);
  nodes_.reserve(presences_.capacity());
  by_name_.emplace(name, share);
  nodes_.push_back({name, TreeNode::unknown});
  return share;
}

const std::string& TreePolicy::name_of(ShareId share) const {
  return names_.text(nodes_[share].name);
}

ShareId TreePolicy::parent_of(ShareId share) const {
  return nodes_[share].parent == TreeNode::root ? no_parent : nodes_[share].parent;
}

bool TreePolicy::bars(ShareId share) const {
  return rules_.enforce_no_shares &&
         nodes_[is_listed(share) ? share : TreeNode::unknown].fraction == 0;
}

bool TreePolicy::is_member(ShareId share) const {
  return is_listed(share) || accounts_[share].recorded || presences_[share].has_jobs;
}

SteppedDecay TreePolicy::decay_until(Time now) const {
  return {last_decay_.value_or(now), now, rules_.decay_seconds, rules_.decay_factor};
}

void TreePolicy::begin(JobValues& values) {
  values_ = &values;
  const CycleInput& input = values.input();
  span_ = next_span(mark_, input.now);
  seeding_ = input.usage_seeds && !last_decay_;
  if (seeding_ || (has_initial_usage_ && !last_decay_)) {
    span_.from = span_.until;
  }
  std::fill(presences_.begin(), presences_.end(), Presence{});
  runs_.clear();
  figures_.clear();
}

void TreePolicy::note_run(ShareId share, JobIndex job) {
  const Job& row = values_->input().jobs[job];
  if (row.state == JobState::running) {
    presences_[share].has_jobs = true;
    presences_[share].running += default_charge(row);
  }
  if (const ChargeSpan part = span_.part_of(row); part.from < part.until) {
    runs_.push_back({job, share, part.from, part.until, 0});
  }
}

void TreePolicy::note_waiting(ShareId share, std::uint32_t jobs) {
  presences_[share].has_jobs = true;
  presences_[share].waiting_jobs += jobs;
}

// A run costs what the usage formula has grown by over its part of the span.
void TreePolicy::price_runs() {
  std::array<JobIndex, Formula::max_rows> jobs;
  std::array<Seconds, Formula::max_rows> elapsed;
  std::array<double, Formula::max_rows> results;
  for (std::size_t first = 0; first < runs_.size(); first += Formula::max_rows) {
    const std::span block =
        std::span(runs_).subspan(first, std::min(Formula::max_rows, runs_.size() - first));
    for (const auto edge : {&Run::until, &Run::from}) {
      for (std::size_t row = 0; row < block.size(); ++row) {
        jobs[row] = block[row].job;
        elapsed[row] = block[row].*edge - values_->input().jobs[jobs[row]].start_time;
      }
      values_->evaluate_after(rules_.usage, {jobs.data(), block.size()}, elapsed,
                              {results.data(), block.size()});
      for (std::size_t row = 0; row < block.size(); ++row) {
        const double so_far = elapsed[row] == 0 ? 0 : usable(results[row]);
        block[row].amount = edge == &Run::until ? so_far : usable(block[row].amount - so_far);
      }
    }
  }
}

void TreePolicy::add_usage(std::vector<double>& usages, ShareId share, double amount) const {
  for (; share != TreeNode::root; share = nodes_[share].parent) {
    usages[share] += amount;
  }
  usages[TreeNode::root] += amount;
}

// As OpenPBS reads its usage file: an entry for a group replaces what the group has so far.
void TreePolicy::take_seeds(const UsageSeeds& seeds) {
  std::vector<ShareId> shares;
  for (const auto& entry : seeds.entries) {
    shares.push_back(share_named(names_.intern(entry.share)));
  }
  std::vector<double> below(nodes_.size());
  for (ShareId share = 0; share < nodes_.size(); ++share) {
    add_usage(below, share, accounts_[share].own);
  }
  for (std::size_t index = 0; index < shares.size(); ++index) {
    const ShareId share = shares[index];
    const double usage = seeds.entries[index].usage;
    Account& account = accounts_[share];
    account.recorded = true;
    if (nodes_[share].is_group) {
      account.group_offset = usage - below[share];
    } else {
      add_usage(below, share, usage - account.own);
      account.own = account.total = usage;
    }
  }
  last_decay_ = std::min(seeds.as_of, span_.until);
  mark_ = span_.mark;
}

void TreePolicy::add_up(std::vector<double>& usages) const {
  usages.assign(nodes_.size(), 0);
  for (auto share = static_cast<ShareId>(nodes_.size()); share-- > 0;) {
    const double usage = usages[share] + accounts_[share].own;
    if (share != TreeNode::root) {
      usages[nodes_[share].parent] += usage;
    }
    usages[share] = usage + (nodes_[share].is_group ? accounts_[share].group_offset : 0);
  }
}

void TreePolicy::apply_to_accounts(const SteppedDecay& decay) {
  if (decay.is_due()) {
    for (Account& account : accounts_) {
      account.own = decay.apply(account.own);
      account.group_offset = decay.apply(account.group_offset);
    }
  }
  last_decay_ = decay.new_last_decay();
}

void TreePolicy::store_usage() {
  add_up(opening_usages_);
  // Nothing fails from here on.
  if (last_decay_) {
    *last_decay_ -= span_.shift_back;
  }
  const SteppedDecay decay = decay_until(span_.until);
  // The first cycle charges all the past that the host still knows, which must have faded too.
  const SteppedDecay decay_of_runs =
      last_decay_
          ? decay
          : SteppedDecay::of_all_time(span_.until, rules_.decay_seconds, rules_.decay_factor);
  apply_to_accounts(decay);
  if (decay.is_due()) {
    for (double& usage : opening_usages_) {
      usage = decay.apply(usage);
    }
  }
  for (const Run& run : runs_) {
    const double left = run.amount * decay_of_runs.remaining_fraction(run.from, run.until);
    Account& account = accounts_[run.share];
    account.recorded = true;
    account.total += run.amount;
    account.own += left;
    add_usage(opening_usages_, run.share, left);
  }
  mark_ = span_.mark;
}

std::uint32_t TreePolicy::unknown_members() const {
  std::uint32_t members = 0;
  for (auto share = static_cast<ShareId>(rules_.tree.size()); share < nodes_.size(); ++share) {
    members += is_member(share) ? 1 : 0;
  }
  return members;
}

// Each unlisted member has one share, beside whatever the configuration puts under `unknown`.
void TreePolicy::divide(std::vector<Node>& nodes, std::uint32_t unlisted_members) const {
  nodes[TreeNode::root].local_fraction = nodes[TreeNode::root].fraction = 1;
  for (ShareId share = 1; share < nodes.size(); ++share) {
    Node& node = nodes[share];
    const float above = nodes[node.parent].fraction;
    const double all_shares =
        children_shares_[node.parent] + (node.parent == TreeNode::unknown ? unlisted_members : 0);
    node.local_fraction =
        all_shares > 0 && above > 0 ? static_cast<float>(shares_of(share) / all_shares) : 0;
    node.fraction = node.local_fraction * above;
  }
}

void TreePolicy::settle() {
  if (seeding_) {
    take_seeds(*values_->input().usage_seeds);
  }
  // OpenPBS raises usage to 1 only when it decays, so a seed below that counts as it is.
  const bool is_as_seeded = seeding_ && !decay_until(span_.until).is_due();
  price_runs();
  store_usage();
  if (const Division division{nodes_.size(), unknown_members()}; division != divided_for_) {
    divide(nodes_, division.second);
    divided_for_ = division;
  }
  for (ShareId share = 0; share < opening_usages_.size(); ++share) {
    if (!is_as_seeded || !accounts_[share].recorded || share == TreeNode::root) {
      opening_usages_[share] = std::max(opening_usages_[share], 1.0);
    }
  }
  scores_.resize(nodes_.size());
  rewind();
}

void TreePolicy::rewind() {
  usages_ = opening_usages_;
  for (ShareId share = 0; share < usages_.size(); ++share) {
    scores_[share] = score_of(usages_[share], nodes_[share].fraction);
  }
}

void TreePolicy::price(std::span<const JobIndex> jobs, std::span<double> amounts) {
  values_->evaluate(rules_.usage, jobs, amounts);
  std::ranges::transform(amounts, amounts.begin(), usable);
}

void TreePolicy::charge(ShareId share, double amount) {
  for (; share != TreeNode::root; share = nodes_[share].parent) {
    usages_[share] += amount;
    scores_[share] = score_of(usages_[share], nodes_[share].fraction);
  }
}

std::string TreePolicy::show_score(ShareId share) const {
  return fmt::format("{:.6g} (usage {:.6g} / its {} of the machine)", scores_[share],
                     usages_[share], show_percent(nodes_[share].fraction));
}

void TreePolicy::compute_figures() {
  figures_.resize(opening_usages_.size());
  for (ShareId share = 0; share < figures_.size(); ++share) {
    const Node& node = nodes_[share];
    const auto own = static_cast<float>(opening_usages_[share] / opening_usages_[TreeNode::root]);
    const float tree_usage =
        node.parent == TreeNode::root
            ? own
            : own + (figures_[node.parent].tree_usage - own) * node.local_fraction;
    figures_[share] = {tree_usage,
                       node.fraction == 0 ? 0 : std::exp2(-double{tree_usage / node.fraction})};
  }
}

double TreePolicy::figure(Field field, const Job& job, Name queue) {
  const ShareId share = share_of(job, queue);
  if (field == Field::fairshare_perc) {
    return nodes_[share].fraction;
  }
  if (figures_.empty()) {
    compute_figures();
  }
  return field == Field::fairshare_factor ? figures_[share].factor : figures_[share].tree_usage;
}

}  // namespace runorder
