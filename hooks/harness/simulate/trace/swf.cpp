// The Standard Workload Format: "; Key: value" comments, and 18 numbers a job, -1 where unknown.

#include <algorithm>
#include <array>

#include "hooks/harness/simulate/trace/fields.h"
#include "hooks/harness/simulate/trace/formats.h"

namespace runorder::harness::simulate {
namespace {

enum Column : std::uint8_t {
  job_number = 0,
  submit_time = 1,
  wait_time = 2,
  run_time = 3,
  allocated_cpus = 4,
  requested_cpus = 7,
  requested_time = 8,
  requested_memory = 9,
  status = 10,
  user = 11,
  group = 12,
  queue = 14,
  standard_columns = 18,
  // The Alea simulator's traces have three more, and give a job's memory in bytes.
  alea_queue_name = 19,
  alea_columns = 21,
};

bool is_comment(std::string_view line) { return line.starts_with(';') || line.starts_with('#'); }

struct Header {
  std::optional<std::int64_t> processors;
  std::optional<std::int64_t> nodes;
  std::optional<std::int64_t> start_time;
  std::optional<std::int64_t> utc_offset;
  std::string timezone;

  void read(std::string_view comment, Fields& words) {
    const std::size_t colon = comment.find(':');
    if (colon == std::string_view::npos) {
      return;
    }
    const std::string_view key = trim(comment.substr(1, colon - 1));
    split_at_blanks(comment.substr(colon + 1), words);
    const std::string_view value = words.empty() ? "" : words.front();
    if (equal_ignoring_case(key, "MaxProcs")) {
      processors = parse_number(value);
    } else if (equal_ignoring_case(key, "MaxNodes")) {
      nodes = parse_number(value);
    } else if (equal_ignoring_case(key, "UnixStartTime")) {
      start_time = parse_number(value);
    } else if (equal_ignoring_case(key, "TimeZone")) {
      utc_offset = parse_number(value);
    } else if (equal_ignoring_case(key, "TimeZoneString")) {
      timezone = value;
    }
  }

  void apply(TraceBuilder& trace) const {
    trace.offer_cpus(processors.value_or(0) > 0 ? processors.value_or(0) : nodes.value_or(0));
    trace.set_origin(std::clamp<Time>(start_time.value_or(0), 0, latest_submit));
    // The name goes first: it knows summer time, and some archived logs have a wrong offset.
    if (!timezone.empty()) {
      trace.offer_timezone(timezone);
    }
    if (utc_offset) {
      trace.offer_utc_offset(*utc_offset);
    }
  }
};

std::optional<Record> parse_job(const Fields& fields) {
  if (fields.size() < standard_columns) {
    return std::nullopt;
  }
  std::array<std::int64_t, standard_columns> values{};
  for (const Column column : {submit_time, wait_time, run_time, allocated_cpus, requested_cpus,
                              requested_time, requested_memory}) {
    const auto value = parse_number(fields[column]);
    if (!value) {
      return std::nullopt;
    }
    values.at(column) = *value;
  }
  Record record{
      .id = fields[job_number],
      .user = fields[user],
      .group = fields[group],
      .share = fields[user],
      .queue = fields[queue],
      .submit = values[submit_time],
      .run = values[run_time],
      .walltime = values[requested_time],
      .ncpus = values[requested_cpus] > 0 ? values[requested_cpus] : values[allocated_cpus],
  };
  if (values[wait_time] >= 0) {
    record.start = values[submit_time] + values[wait_time];
  }
  if (fields.size() >= alea_columns && fields[standard_columns].starts_with('{')) {
    record.queue = fields[queue] == "-1" ? fields[alea_queue_name] : fields[queue];
    record.mem_kb = values[requested_memory] / 1024;
  } else if (record.ncpus > 0) {
    record.mem_kb =
        std::clamp<std::int64_t>(values[requested_memory], 0, most_mem_kb / record.ncpus) *
        record.ncpus;
  }
  return record;
}

// A job that was swapped out has a line for the whole, then one for each stretch that it ran.
bool is_partial_run(std::string_view status_code) {
  return status_code == "2" || status_code == "3" || status_code == "4";
}

}  // namespace

bool begins_swf(std::string_view line) {
  Fields fields;
  split_at_blanks(line, fields);
  return is_comment(line) || (fields.size() > 1 && parse_number(fields[job_number]));
}

void read_swf(LineReader& lines, TraceBuilder& trace) {
  Header header;
  Fields fields;
  std::string previous_id;
  for (; !lines.at_end(); lines.advance()) {
    if (is_comment(lines.line())) {
      header.read(lines.line(), fields);
      continue;
    }
    split_at_blanks(lines.line(), fields);
    const auto record = parse_job(fields);
    if (!record) {
      trace.skip(Skip::malformed);
    } else if (is_partial_run(fields[status]) && record->id == previous_id) {
      trace.skip(Skip::part_of_a_job);
    } else {
      previous_id = record->id;
      trace.add(*record);
    }
  }
  header.apply(trace);
}

}  // namespace runorder::harness::simulate
