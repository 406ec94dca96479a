#include <algorithm>
#include <cmath>
#include <span>

#include "hooks/harness/simulate/report/writers.h"
#include "hooks/harness/text/json_writer.h"

namespace runorder::harness::simulate {
namespace {

void write_trace(const Trace& trace, JsonWriter& json) {
  json.key("trace").begin_object().field("name", trace.name).field("format", trace.format);
  json.field("jobs", trace.jobs.size()).field("ncpus", trace.ncpus);
  json.field("first_submit", trace.origin + trace.jobs.front().submit);
  json.field("timezone", trace.timezone.empty() ? nullptr : trace.timezone.c_str());
  json.key("skipped").begin_object();
  for (std::size_t cause = 0; cause < skip_names.size(); ++cause) {
    const std::size_t count = trace.skipped.at(cause).count;
    if (count > 0) json.field(skip_names.at(cause).code, count);
  }
  json.end_object().key("notes").begin_array();
  for (const std::string& note : trace.notes) json.value(note);
  json.end_array().end_object();
}

void write_spread(std::string_view key, const Spread& spread, std::size_t jobs, JsonWriter& json) {
  json.key(key);
  if (jobs == 0) {
    json.null();
    return;
  }
  json.begin_object().field("mean", spread.mean).field("median", spread.median);
  json.field("p95", spread.p95).field("max", spread.max).end_object();
}

void write_figures(const Figures& figures, JsonWriter& json) {
  json.field("jobs", figures.jobs).field("cpu_seconds", figures.cpu_seconds);
  write_spread("wait_seconds", figures.wait, figures.jobs, json);
  write_spread("bounded_slowdown", figures.slowdown, figures.jobs, json);
}

void write_groups(std::string_view key, std::span<const GroupFigures> groups, std::size_t most,
                  JsonWriter& json) {
  json.key(key).begin_array();
  for (const GroupFigures& group : groups.first(std::min(most, groups.size()))) {
    json.begin_object().field("name", group.name).field("utilisation", group.utilisation);
    json.field("delivered", group.delivered).field("target", group.target);
    write_figures(group.figures, json);
    json.end_object();
  }
  json.end_array();
}

void write_timeline(const Trace& trace, const Outcome& outcome, JsonWriter& json) {
  const Timeline& timeline = outcome.replay.timeline;
  // Division by an empty step gives null.
  const auto series = [&](std::string_view key, const std::function<double(const Load&)>& value) {
    json.key(key).begin_array();
    for (const Load& load : timeline.steps()) json.value(std::round(value(load) * 1e4) / 1e4);
    json.end_array();
  };
  json.key("timeline").begin_object().field("step_seconds", timeline.step());
  series("waiting_jobs", [&](const Load& load) {
    return load.waiting_jobs * static_cast<double>(trace.ncpus) / load.all_cpus();
  });
  json.key("cpus").begin_object();
  for (std::size_t use = 0; use < cpu_use_names.size(); ++use) {
    series(cpu_use_names.at(use).code,
           [&](const Load& load) { return load.cpus.at(use) / load.all_cpus(); });
  }
  json.end_object().key("shares").begin_array();
  for (std::size_t share = 0; share < std::min(followed_shares, outcome.shares.size()); ++share) {
    json.begin_object().field("name", outcome.shares[share].name);
    series("delivered",
           [&](const Load& load) { return load.delivered.at(share) / load.cpus[busy]; });
    if (outcome.settings.policy) {
      series("target", [&](const Load& load) { return load.due.at(share) / load.cpus[busy]; });
    }
    json.end_object();
  }
  json.end_array().end_object();
}

void write_outcome(const Trace& trace, const Outcome& outcome, std::size_t most_groups,
                   JsonWriter& json) {
  const Timeline& timeline = outcome.replay.timeline;
  json.begin_object().field("name", outcome.name).field("config", outcome.path);
  json.field("utilisation", outcome.utilisation);
  json.field("length_seconds", timeline.end() - timeline.begin());
  write_figures(outcome.all, json);
  json.key("light_users").begin_object();
  write_figures(outcome.light_users, json);
  json.end_object().key("never_started").begin_object();
  for (const auto& [reason, count] : outcome.replay.never_started) json.field(reason, count);
  json.end_object().key("idle_cpu_seconds").begin_object();
  for (std::size_t use = busy + 1; use < cpu_use_names.size(); ++use) {
    json.field(cpu_use_names.at(use).code, outcome.total.cpus.at(use));
  }
  json.end_object();
  write_groups("queues", outcome.queues, most_groups, json);
  json.field("share_by", outcome.share_by);
  write_groups("shares", outcome.shares, most_groups, json);
  write_timeline(trace, outcome, json);
  json.end_object();
}

}  // namespace

void write_json(const Report& report, std::ostream& out, std::size_t most_groups) {
  JsonWriter json(out);
  json.begin_object();
  write_trace(report.trace, json);
  json.key("results").begin_array();
  for (const Outcome& outcome : report.outcomes) {
    write_outcome(report.trace, outcome, most_groups, json);
  }
  json.end_array().end_object();
}

}  // namespace runorder::harness::simulate
