#include "plugin/report/metrics.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include "core/text/printable.h"

namespace runorder {
namespace {

// Writes families of samples.
class Exposition {
 public:
  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    fmt::format_to(std::back_inserter(text_), "# HELP runorder_{0} {1}\n# TYPE runorder_{0} {2}\n",
                   name, help, type);
  }
  // `rest` follows the family's name: a suffix, labels, or both.
  void sample(std::string_view rest, double value) {
    const std::string_view sign = std::isinf(value) && value > 0 ? "+" : "";
    fmt::format_to(std::back_inserter(text_), "runorder_{}{} {}{}\n", name_, rest, sign, value);
  }
  void gauge(std::string_view name, std::string_view help, double value) {
    family(name, "gauge", help);
    sample("", value);
  }
  std::string take() { return std::move(text_); }

 private:
  std::string_view name_;
  std::string text_;
};

std::string label_value(std::string text) {
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  return text;
}

// A name that is not plain text is escaped, and marked so that it cannot equal another's series.
std::string share_labels(const std::string& policy, const std::string& share) {
  const bool is_plain = is_printable(share);
  const std::string shown =
      is_plain ? share : printable(boost::replace_all_copy(share, "\\", "\\\\"));
  return fmt::format(R"({{policy="{}",share="{}"{}}})", label_value(printable(policy)),
                     label_value(shown), is_plain ? "" : R"(,escaped="true")");
}

struct ShareGauge {
  std::string_view name;
  std::string_view help;
  double (*value)(const ShareReport&);
};

constexpr std::array share_gauges{
    ShareGauge{"share_usage", "Usage that the share is ranked by.",
               [](const ShareReport& share) { return share.usage; }},
    ShareGauge{"share_target_ratio", "The fraction that the share is due.",
               [](const ShareReport& share) { return share.target; }},
    ShareGauge{"share_delivered_ratio", "The share's fraction of the policy's decayed usage.",
               [](const ShareReport& share) { return share.delivered; }},
    ShareGauge{"share_running_charge", "The charge of the share's running jobs.",
               [](const ShareReport& share) { return share.running; }},
    ShareGauge{"share_waiting_jobs", "The share's jobs that may be considered.",
               [](const ShareReport& share) { return static_cast<double>(share.waiting_jobs); }},
};

void write_shares(Exposition& out, const Engine& engine, Time now) {
  std::vector<std::pair<std::string, ShareReport>> shares;
  const auto& policies = engine.config().policies;
  for (PolicyIndex policy = 0; policy < policies.size(); ++policy) {
    for (ShareReport& share : engine.shares(policy, now)) {
      std::string labels = share_labels(policies[policy].name, share.name);
      shares.emplace_back(std::move(labels), std::move(share));
    }
  }
  for (const ShareGauge& gauge : share_gauges) {
    out.family(gauge.name, "gauge", gauge.help);
    for (const auto& [labels, share] : shares) {
      out.sample(labels, gauge.value(share));
    }
  }
}

}  // namespace

void Metrics::count_cycle(std::chrono::duration<double> duration) {
  last_seconds_ = duration.count();
  total_seconds_ += last_seconds_;
  ++cycles_;
  for (std::size_t bucket = 0; bucket < bucket_seconds.size(); ++bucket) {
    cycles_within_[bucket] += last_seconds_ <= bucket_seconds[bucket] ? 1 : 0;
  }
}

void Metrics::take_result(const CycleResult& result) {
  period_ = result.period;
  jobs_by_reason_ = {};
  for (const Reason reason : result.reasons) {
    ++jobs_by_reason_[static_cast<std::size_t>(reason)];
  }
}

std::string Metrics::text(const Engine& engine, Time now, Health health) const {
  Exposition out;
  out.family("cycle_duration_seconds", "histogram", "Time that cycles spent in the library.");
  for (std::size_t bucket = 0; bucket < bucket_seconds.size(); ++bucket) {
    out.sample(fmt::format(R"(_bucket{{le="{}"}})", bucket_seconds[bucket]),
               static_cast<double>(cycles_within_[bucket]));
  }
  out.sample(R"(_bucket{le="+Inf"})", static_cast<double>(cycles_));
  out.sample("_sum", total_seconds_);
  out.sample("_count", static_cast<double>(cycles_));
  out.gauge("last_cycle_duration_seconds", "Time that the last cycle took.", last_seconds_);
  out.gauge("last_cycle_timestamp_seconds", "The host's time in the last cycle.",
            static_cast<double>(now));
  out.gauge("prime_time", "1 in prime time, else 0.", period_ == Period::prime ? 1 : 0);
  out.gauge("started_jobs", "Jobs that the last cycle started, or ranked as able to start.",
            jobs_by_reason_[static_cast<std::size_t>(Reason::started)]);

  out.family("waiting_jobs", "gauge", "Jobs that the last cycle left waiting, by reason.");
  for (auto reason = static_cast<std::uint32_t>(Reason::not_reached); reason < reason_count;
       ++reason) {
    out.sample(fmt::format(R"({{reason="{}"}})", reason_code(reason)), jobs_by_reason_[reason]);
  }

  out.family("failed_calls_total", "counter", "Calls of the library that failed.");
  out.sample("", static_cast<double>(failed_calls_));
  out.gauge("config_ok", "0 if the last reload was refused.", health.config_ok ? 1 : 0);
  if (health.ledger_ok) {
    out.gauge("ledger_ok", "0 if the last save of usage failed.", *health.ledger_ok ? 1 : 0);
  }
  write_shares(out, engine, now);
  return out.take();
}

}  // namespace runorder
