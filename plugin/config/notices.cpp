#include "plugin/config/notices.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/config/rule_effects.h"
#include "core/text/quote.h"

namespace runorder::config {
namespace {

void note(Reading& reading, const Value& where, const std::string& text) {
  reading.loaded.notices.push_back({where.place() + text});
}

// An option that works only together with something else.
struct Dependency {
  std::string_view key;
  bool (*is_met)(const Rules& rules);
  std::string_view condition;
};

bool is_strict(const Rules& rules) { return rules.strict_ordering.value_or(false); }

constexpr std::array dependencies{
    Dependency{"backfill_depth", is_strict, "without strict_ordering"},
    Dependency{"backfill_depth", [](const Rules& rules) { return rules.backfill; },
               "with backfill = false, unless a queue has a depth of its own"},
    Dependency{"by_queue", [](const Rules& rules) { return !rules.round_robin; },
               "with round_robin, which overrides it"},
    Dependency{"round_robin_resume", [](const Rules& rules) { return rules.round_robin; },
               "without round_robin"},
    Dependency{"express_priority", [](const Rules& rules) { return rules.express_queues; },
               "without express_queues"},
    Dependency{"prime_exempt_anytime_queues",
               [](const Rules& rules) { return rules.backfill_prime; }, "without backfill_prime"},
    Dependency{"prime_spill_seconds", [](const Rules& rules) { return rules.backfill_prime; },
               "without backfill_prime"},
    Dependency{"max_wait_user_percent",
               [](const Rules& rules) { return rules.max_wait_seconds > 0; },
               "without max_wait_seconds"},
    Dependency{"set_aside_seconds", [](const Rules& rules) { return rules.set_aside_after > 0; },
               "without set_aside_after"},
};

void note_idle_options(Reading& reading) {
  const Config& config = reading.loaded.config;
  for (const SettingRow& row : reading.loaded.settings) {
    const auto value = reading.root.find(row.key);
    if (!value || row.is_default) {
      continue;
    }
    for (const Dependency& dependency : dependencies) {
      if (dependency.key == row.key && !dependency.is_met(config.rules.prime) &&
          !dependency.is_met(config.rules.non_prime)) {
        note(reading, *value, row.key + " has no effect " + std::string(dependency.condition));
      }
    }
    if (row.prime_value != row.non_prime_value && !config.calendar.has(Period::non_prime)) {
      note(reading, *value,
           row.key + " has another value for non-prime time, which never comes; set prime_hours");
    }
  }
}

void note_formula(Reading& reading) {
  const PerPeriod<Rules>& rules = reading.loaded.config.rules;
  const auto has_caret = [](const Rules& period) {
    return period.formula && period.formula->formula.text().find('^') != std::string::npos;
  };
  if (has_caret(rules.prime) || has_caret(rules.non_prime)) {
    note(reading, reading.root.at("formula"),
         "^ in a formula is exclusive or, as in Python; write ** for a power");
  }
}

// The kind of time that a queue with these hours waits for in vain, if any.
std::string_view absent_time(QueueHours hours, const Calendar& calendar) {
  if (hours.prime_only && !calendar.has(Period::prime)) {
    return "prime time";
  }
  if (hours.non_prime_only && !calendar.has(Period::non_prime)) {
    return "non-prime time";
  }
  return hours.dedicated && calendar.dedicated_windows().empty() ? "dedicated window" : "";
}

void note_queues(Reading& reading) {
  const Config& config = reading.loaded.config;
  for (std::size_t at = 0; at < config.queues.size(); ++at) {
    const QueueConfig& queue = config.queues[at];
    const auto note_queue = [&](const std::string& text) {
      note(reading, reading.root.at("queues").entry(at), "queue " + excerpt(queue.name) + text);
    };
    if (const auto absent = absent_time(queue.hours, config.calendar); !absent.empty()) {
      note_queue(" never runs, since there is no " + std::string(absent));
    }
    if (std::max(queue.backfill_depth.prime, queue.backfill_depth.non_prime) > 0 &&
        !is_strict(config.rules.prime) && !is_strict(config.rules.non_prime)) {
      note_queue(" has a backfill_depth, which has no effect without strict_ordering");
    }
  }
}

void note_percentages(Reading& reading, const Value& group, const std::vector<FlatShare>& shares) {
  double sum = 0;
  for (const FlatShare& share : shares) {
    sum += share.weight_factor;
  }
  if (std::abs(sum - 100) > 0.5 && std::abs(sum - 1) > 0.005) {
    return;
  }
  const auto [lightest, heaviest] = std::ranges::minmax(shares, {}, &FlatShare::weight_factor);
  if (lightest.weight_factor != heaviest.weight_factor) {
    note(reading, group.at("shares"),
         "these weights add up to " + number_text(std::round(sum)) +
             " like percentages, but a lower weight gets more: " + excerpt(lightest.id) +
             " gets the most and " + excerpt(heaviest.id) +
             " the least; for a share of N%, write 100 / N");
  }
}

void note_policies(Reading& reading) {
  const Config& config = reading.loaded.config;
  const std::vector<bool> in_use = policies_in_use(config);
  bool next_tree_is_read =
      reads_share_tree(config.rules.prime) || reads_share_tree(config.rules.non_prime);
  for (PolicyIndex index = 0; index < config.policies.size(); ++index) {
    const PolicyConfig& policy = config.policies[index];
    const Value group = reading.root.at("policies").entry(index);
    const auto* tree = std::get_if<TreePolicyConfig>(&policy.kind);
    const bool is_read = tree != nullptr && std::exchange(next_tree_is_read, false);
    const bool orders_jobs = in_use[index];
    if (!orders_jobs && !is_read) {
      note(reading, group,
           "policy " + quote(policy.name) + " has no effect, since no fair_share names it");
    }
    if (const auto* flat = std::get_if<FlatPolicyConfig>(&policy.kind)) {
      note_percentages(reading, group, flat->shares);
    } else if (tree != nullptr && orders_jobs && tree->enforce_no_shares &&
               tree->tree[TreeNode::unknown].shares == 0) {
      note(reading, group,
           "under policy " + quote(policy.name) +
               ", jobs of anyone not in the tree never run; to let them, set unknown_shares");
    }
  }
}

}  // namespace

void add_notices(Reading& reading) {
  note_idle_options(reading);
  note_formula(reading);
  note_queues(reading);
  note_policies(reading);
}

}  // namespace runorder::config
