#include "hooks/harness/simulate/trace/trace_builder.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace runorder::harness::simulate {
namespace {

std::uint32_t intern(std::string_view text, std::unordered_map<std::string, std::uint32_t>& index,
                     std::vector<std::string>& texts) {
  const auto [entry, is_new] = index.try_emplace(std::string(text), texts.size());
  if (is_new) {
    texts.emplace_back(text);
  }
  return entry->second;
}

bool is_usable_name(std::string_view name) {
  return name.size() <= longest_name_bytes && name.find('\0') == std::string_view::npos;
}

std::optional<Skip> fault_of(const Record& record) {
  if (record.ncpus <= 0) {
    return Skip::no_processors;
  }
  if (record.run < 0) {
    return Skip::negative_run_time;
  }
  if (record.ncpus > most_cpus) {
    return Skip::too_wide;
  }
  const auto names = {record.id,      record.user,  record.group,
                      record.account, record.share, record.queue};
  if (record.submit < 0 || record.submit > latest_submit || record.run > longest_run ||
      !std::ranges::all_of(names, is_usable_name)) {
    return Skip::malformed;
  }
  return std::nullopt;
}

std::string no_jobs_message(const Trace& trace) {
  std::string message = trace.name + ": holds no job that can be replayed";
  for (std::size_t cause = 0; cause < skip_names.size(); ++cause) {
    if (const Skipped& skipped = trace.skipped.at(cause); skipped.count > 0) {
      message += "; " + std::string(skip_names.at(cause).text) + ": " +
                 std::to_string(skipped.count) + ", first on line " +
                 std::to_string(skipped.first_line);
    }
  }
  return message;
}

}  // namespace

TraceBuilder::TraceBuilder(const LineReader& lines, TraceOptions options)
    : lines_(lines), options_(std::move(options)) {
  trace_.name = lines.name();
  intern("", name_index_, trace_.names);
  if (options_.timezone) {
    trace_.timezone = *options_.timezone;
    if (!cctz::load_time_zone(trace_.timezone, &zone_)) {
      throw std::runtime_error("unknown time zone \"" + trace_.timezone +
                               "\"; give a name such as Europe/Berlin");
    }
  }
}

void TraceBuilder::add(const Record& record) {
  if (const auto fault = fault_of(record)) {
    skip(*fault);
    return;
  }
  const Seconds walltime = record.walltime > 0 ? record.walltime : record.run;
  trace_.jobs.push_back({
      .id = std::string(record.id),
      .submit = record.submit,
      .run = record.run,
      .walltime = std::clamp<Seconds>(walltime, 1, longest_run),
      .mem_kb = std::clamp<std::int64_t>(record.mem_kb, 0, most_mem_kb),
      .ncpus = static_cast<std::int32_t>(record.ncpus),
      .ngpus = static_cast<std::int32_t>(std::clamp<std::int64_t>(record.ngpus, 0, most_cpus)),
      .user = intern(record.user, name_index_, trace_.names),
      .group = intern(record.group, name_index_, trace_.names),
      .account = intern(record.account, name_index_, trace_.names),
      .share = intern(record.share, name_index_, trace_.names),
      .queue = intern(record.queue.empty() ? "default" : record.queue, queue_index_, trace_.queues),
  });
  sources_.push_back({record.start, lines_.number()});
  if (trace_.jobs.size() > most_jobs || trace_.queues.size() > most_queues) {
    lines_.fail("a trace may hold " + std::to_string(most_jobs) + " jobs in " +
                std::to_string(most_queues) + " queues; replay a part of it");
  }
}

void TraceBuilder::count_skip(Skip cause, std::size_t line) {
  Skipped& skipped = trace_.skipped.at(static_cast<std::size_t>(cause));
  if (skipped.count++ == 0) {
    skipped.first_line = line;
  }
}

void TraceBuilder::offer_timezone(const std::string& name) {
  if (!trace_.timezone.empty()) {
    return;
  }
  if (cctz::time_zone zone; cctz::load_time_zone(name, &zone)) {
    zone_ = zone;
    trace_.timezone = name;
  } else {
    trace_.notes.push_back("The trace's time zone \"" + name +
                           "\" is not known here; --timezone sets one.");
  }
}

void TraceBuilder::offer_utc_offset(Seconds offset) {
  offer_timezone(cctz::fixed_time_zone(cctz::seconds(offset)).name());
}

std::int64_t TraceBuilder::most_cpus_in_use() const {
  std::vector<std::pair<Time, std::int64_t>> changes;  // within a second, ends sort first
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const TraceJob& job = trace_.jobs[index];
    if (const std::optional<Time> start = sources_[index].start) {
      changes.emplace_back(*start, job.ncpus);
      changes.emplace_back(*start + std::max<Seconds>(job.run, 1), -job.ncpus);
    }
  }
  std::ranges::sort(changes);
  std::int64_t in_use = 0;
  std::int64_t most = 0;
  for (const auto& [time, change] : changes) {
    in_use += change;
    most = std::max(most, in_use);
  }
  return most;
}

std::int64_t TraceBuilder::machine_cpus() {
  if (options_.ncpus) {
    return *options_.ncpus;
  }
  if (offered_cpus_ > 0) {
    return offered_cpus_;
  }
  const std::int64_t peak = most_cpus_in_use();
  if (peak == 0) {
    throw std::runtime_error(trace_.name + ": does not say how many CPUs there are; give --cpus");
  }
  trace_.notes.push_back("The trace does not say how many CPUs there are. Taking " +
                         std::to_string(peak) +
                         ", the most that it shows in use at once; --cpus sets the number.");
  return peak;
}

void TraceBuilder::drop_jobs_wider_than_machine() {
  const auto is_too_wide = [&](const TraceJob& job) { return job.ncpus > trace_.ncpus; };
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    if (is_too_wide(trace_.jobs[index])) {
      count_skip(Skip::too_wide, sources_[index].line);
    }
  }
  std::erase_if(trace_.jobs, is_too_wide);
}

Trace TraceBuilder::finish(std::string format) {
  trace_.format = std::move(format);
  if (!trace_.jobs.empty()) {
    trace_.ncpus = machine_cpus();
    drop_jobs_wider_than_machine();
  }
  if (trace_.jobs.empty()) {
    throw std::runtime_error(no_jobs_message(trace_));
  }
  if (!std::ranges::is_sorted(trace_.jobs, {}, &TraceJob::submit)) {
    std::ranges::stable_sort(trace_.jobs, {}, &TraceJob::submit);
  }
  return std::move(trace_);
}

}  // namespace runorder::harness::simulate
