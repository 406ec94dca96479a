#include "core/shares/flat/flat_policy.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace runorder {
namespace {

// Scores use whole numbers of these units, so that 3 x 0.1 ties with 1 x 0.3 as it does on paper.
constexpr double units_per_weight = 1e8;

void turn_into_fractions(std::vector<ShareReport>& rows) {
  const auto sum_of = [&](double ShareReport::*figure) {
    return std::accumulate(rows.begin(), rows.end(), 0.0,
                           [=](double sum, const ShareReport& row) { return sum + row.*figure; });
  };
  // Until there is a history, what runs now is all that has been delivered.
  const auto delivered =
      sum_of(&ShareReport::history) > 0 ? &ShareReport::history : &ShareReport::running;
  const double used = sum_of(delivered);
  const double claims = sum_of(&ShareReport::target);
  for (ShareReport& row : rows) {
    row.target = claims > 0 ? row.target / claims : 0;
    row.delivered = used > 0 ? row.*delivered / used : 0;
  }
}

}  // namespace

FlatPolicy::FlatPolicy(const PolicyConfig& config, Names& names)
    : Policy(config, names),
      rules_(std::get<FlatPolicyConfig>(config.kind)),
      window_(rules_.share_decay_seconds),
      running_weight_(window_) {
  for (std::uint32_t entry = 0; entry < rules_.shares.size(); ++entry) {
    std::string_view id = rules_.shares[entry].id;
    if (is_prefix(entry)) {
      id.remove_suffix(1);
      has_prefixes_ = true;
    }
    entries_.emplace(id, entry);
  }
}

bool FlatPolicy::is_prefix(std::uint32_t entry) const {
  return entry != unlisted && rules_.shares[entry].id.ends_with('*');
}

// Entries do not overlap, so the only one that can match is the last that sorts no later.
std::uint32_t FlatPolicy::entry_for(std::string_view id) const {
  const auto after = entries_.upper_bound(id);
  if (after == entries_.begin()) {
    return unlisted;
  }
  const auto& [text, entry] = *std::prev(after);
  return (is_prefix(entry) ? id.starts_with(text) : id == text) ? entry : unlisted;
}

const ShareAccess* FlatPolicy::access_to(Name name) const {
  const std::uint32_t entry = entry_for(names_.text(name));
  return entry == unlisted ? nullptr : &rules_.shares[entry].access;
}

ShareId FlatPolicy::share_named(Name name) {
  if (const auto known = by_name_.find(name); known != by_name_.end()) {
    return known->second;
  }
  // shares_ grows last, so a failure on the way leaves only spare room behind.
  const auto share = static_cast<ShareId>(shares_.size());
  accounts_.resize(share + 1);
  presences_.resize(share + 1);
  tallies_.resize(share + 1);
  scores_.resize(share + 1);
  shares_.reserve(accounts_.capacity());
  by_name_.emplace(name, share);
  shares_.push_back({name, entry_for(names_.text(name))});
  return share;
}

const std::string& FlatPolicy::name_of(ShareId share) const {
  return names_.text(shares_[share].name);
}

double FlatPolicy::rate_of(const Job& job) const {
  if (!rules_.charge) {
    return default_charge(job);
  }
  constexpr double kb_per_gb = 1024 * 1024;
  return rules_.charge->cpu * job.ncpus + rules_.charge->gpu * job.ngpus +
         rules_.charge->mem_gb * static_cast<double>(job.mem_kb) / kb_per_gb;
}

void FlatPolicy::begin(JobValues& values) {
  input_ = &values.input();
  span_ = next_span(mark_, input_->now);
  for (const ShareId share : noted_) {
    presences_[share] = {};
  }
  noted_.clear();
  all_running_ = {};
  partial_runs_.clear();
}

FlatPolicy::Presence& FlatPolicy::presence_of(ShareId share) {
  Presence& presence = presences_[share];
  if (!presence.noted) {
    noted_.push_back(share);
    presence.noted = true;
  }
  return presence;
}

void FlatPolicy::note_run(ShareId share, JobIndex job) {
  const Job& row = input_->jobs[job];
  const double rate = rate_of(row);
  Presence& presence = presence_of(share);
  if (row.state == JobState::running) {
    presence.has_jobs = true;
    const double length = RunningWeight::length(planned_seconds(row));
    presence.running.add(rate, length);
    all_running_.add(rate, length);
  }
  const ChargeSpan part = span_.part_of(row);
  if (part.from == span_.from && part.until == span_.until) {
    presence.throughout += rate;
  } else if (part.from < part.until && rate > 0) {
    partial_runs_.push_back({share, part.from, part.until, rate});
  }
}

void FlatPolicy::note_waiting(ShareId share, std::uint32_t jobs) {
  Presence& presence = presence_of(share);
  presence.has_jobs = true;
  presence.waiting_jobs += jobs;
}

void FlatPolicy::store_usage() {
  const auto for_each_run = [&](auto use) {
    for (const ShareId share : noted_) {
      if (presences_[share].throughout > 0) {
        use(PartialRun{share, span_.from, span_.until, presences_[share].throughout});
      }
    }
    std::for_each(partial_runs_.begin(), partial_runs_.end(), use);
  };
  if (span_.from < span_.until) {
    if (window_ > 0) {
      for_each_run([&](const PartialRun& run) {
        accounts_[run.share].history.prepare(run.from, span_.until, window_);
      });
    }
    // Nothing fails from here on.
    for_each_run([&](const PartialRun& run) {
      Account& account = accounts_[run.share];
      account.total += run.rate * static_cast<double>(run.until - run.from);
      account.history.add(run.from, run.until, run.rate, span_.until, window_);
    });
  }
  if (span_.shift_back > 0) {
    for (Account& account : accounts_) {
      account.history.shift_back(span_.shift_back);
    }
  }
  mark_ = span_.mark;
}

bool FlatPolicy::is_active(ShareId share, Time now) const {
  return presences_[share].has_jobs ||
         (window_ > 0 && accounts_[share].history.reaches_past(now - window_));
}

void FlatPolicy::count_active(Time now, ActiveCounts& counts) const {
  counts.total = 0;
  counts.by_entry.assign(rules_.shares.size(), 0);
  for (ShareId share = 0; share < shares_.size(); ++share) {
    if (is_active(share, now)) {
      ++counts.total;
      if (shares_[share].entry != unlisted) {
        ++counts.by_entry[shares_[share].entry];
      }
    }
  }
}

// In units_per_weight. Only a prefix can have several active shares.
double FlatPolicy::weight_of(std::uint32_t entry, const ActiveCounts& counts) const {
  if (entry == unlisted) {
    return units_per_weight;
  }
  const double sharers = has_prefixes_ ? std::max(counts.by_entry[entry], 1U) : 1;
  return std::rint(rules_.shares[entry].weight_factor * units_per_weight) * sharers;
}

// The history counts as a mean: its weights add up to half the window.
double FlatPolicy::usage_of(ShareId share, Time now) const {
  const double past = window_ == 0 ? 0
                                   : accounts_[share].history.weighted(now, window_) * 2 /
                                         static_cast<double>(window_);
  return running_weight_.usage(presences_[share].running, all_running_) + past;
}

void FlatPolicy::settle() {
  store_usage();
  if (has_prefixes_ || rules_.compute_reservation > 0) {
    count_active(span_.until, active_);
    reserve_ = rules_.compute_reservation == 0
                   ? 0
                   : std::pow(rules_.compute_reservation / 100.0, active_.total);
  }
  for (const ShareId share : noted_) {
    presences_[share].usage = usage_of(share, span_.until);
    tallies_[share].weight_units = weight_of(shares_[share].entry, active_);
  }
  rewind();
}

void FlatPolicy::rewind() {
  for (const ShareId share : noted_) {
    tallies_[share].usage = presences_[share].usage;
    scores_[share] = tallies_[share].usage * tallies_[share].weight_units;
  }
}

void FlatPolicy::price(std::span<const JobIndex> jobs, std::span<double> amounts) {
  std::ranges::transform(jobs, amounts.begin(),
                         [this, rows = input_->jobs, weight = running_weight_.of_start()](
                             JobIndex job) { return rate_of(rows[job]) * weight; });
}

void FlatPolicy::charge(ShareId share, double amount) {
  Tally& tally = tallies_[share];
  tally.usage += amount;
  scores_[share] = tally.usage * tally.weight_units;
}

std::string FlatPolicy::show_score(ShareId share) const {
  const Tally& tally = tallies_[share];
  return fmt::format("{:.6g} (usage {:.6g} x weight {:.6g})", scores_[share] / units_per_weight,
                     tally.usage, tally.weight_units / units_per_weight);
}

std::vector<ShareReport> FlatPolicy::report(Time now) const {
  now = std::max(now, mark_.charged_until.value_or(now));
  ActiveCounts active;
  count_active(now, active);
  std::vector<ShareReport> rows;
  std::vector<bool> shown(rules_.shares.size());
  double listed_claims = 0;
  for (const FlatShare& entry : rules_.shares) {
    listed_claims += 1 / entry.weight_factor;
  }
  const auto add_row = [&](const std::string& name, std::uint32_t entry) -> ShareReport& {
    ShareReport& row = rows.emplace_back(ShareReport{.name = name});
    row.weight = weight_of(entry, active) / units_per_weight;
    if (entry != unlisted) {
      row.listed = shown[entry] = true;
      row.configured_target = 1 / row.weight / listed_claims;
    }
    return row;
  };

  for (ShareId share = 0; share < shares_.size(); ++share) {
    if (!is_active(share, now) && accounts_[share].total == 0) {
      continue;
    }
    ShareReport& row = add_row(name_of(share), shares_[share].entry);
    row.active = is_active(share, now);
    row.usage = usage_of(share, now);
    row.score = row.usage * row.weight;
    row.history = accounts_[share].history.weighted(now, window_);
    row.total = accounts_[share].total;
    row.running = presences_[share].running.charge;
    row.waiting_jobs = presences_[share].waiting_jobs;
    row.target = row.active ? 1 / row.weight : 0;
  }
  turn_into_fractions(rows);
  for (std::uint32_t entry = 0; entry < rules_.shares.size(); ++entry) {
    if (!shown[entry]) {
      add_row(rules_.shares[entry].id, entry);
    }
  }
  std::sort(rows.begin(), rows.end(),
            [](const ShareReport& a, const ShareReport& b) { return a.name < b.name; });
  return rows;
}

PolicyUsage FlatPolicy::save() const {
  PolicyUsage usage{.policy = config_.name, .kind = kind(), .mark = mark_};
  for (ShareId share = 0; share < shares_.size(); ++share) {
    const Account& account = accounts_[share];
    if (account.total > 0 || !account.history.slices().empty()) {
      usage.shares.push_back(
          {.share = name_of(share), .total = account.total, .slices = account.history.slices()});
    }
  }
  return usage;
}

std::function<void()> FlatPolicy::prepare_restore(const PolicyUsage& usage) {
  std::vector<Account> accounts;
  for (const ShareUsage& record : usage.shares) {
    const ShareId share = share_named(names_.intern(record.share));
    accounts.resize(shares_.size());
    accounts[share] = {record.total, LinearHistory(record.slices)};
  }
  accounts.resize(shares_.size());
  return [this, mark = usage.mark, accounts = std::move(accounts)]() mutable {
    accounts_.swap(accounts);
    mark_ = mark;
  };
}

void FlatPolicy::set_usage(std::string_view share, double amount, Time now) {
  now = std::max(now, mark_.charged_until.value_or(now));
  std::vector<UsageSlice> slices;
  if (amount > 0) {
    slices.push_back({now - 1, now, amount, 1});
  }
  const ShareId id = share_named(names_.intern(share));
  accounts_[id] = {amount, LinearHistory(std::move(slices))};
}

}  // namespace runorder
