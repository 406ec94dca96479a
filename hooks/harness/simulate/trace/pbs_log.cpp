// PBS and Torque accounting logs: "date time;type;job id;key=value ...". Type E is a job's end.

#include <algorithm>
#include <cmath>
#include <utility>

#include "hooks/harness/simulate/trace/fields.h"
#include "hooks/harness/simulate/trace/formats.h"

namespace runorder::harness::simulate {
namespace {

constexpr std::size_t stamp_length = std::string_view("01/31/2027 23:59:59").size();

struct Entry {
  std::string_view stamp;
  char type = 0;
  std::string_view id;
  std::string_view attributes;
};

std::optional<Entry> parse_entry(std::string_view line) {
  constexpr std::size_t id_begin = stamp_length + 3;
  const std::size_t id_end = line.find(';', id_begin);
  if (id_end == std::string_view::npos || line[2] != '/' || line[stamp_length] != ';' ||
      line[id_begin - 1] != ';') {
    return std::nullopt;
  }
  return Entry{line.substr(0, stamp_length), line[stamp_length + 1],
               line.substr(id_begin, id_end - id_begin), line.substr(id_end + 1)};
}

class Attributes {
 public:
  void read(std::string_view text) {
    pairs_.clear();
    for (text = trim(text); !text.empty(); text = trim(text)) {
      const std::string_view key = take_until(text, text.find_first_of("= \t"));
      if (text.starts_with('=')) {
        text.remove_prefix(1);
        pairs_.emplace_back(key, take_value(text));
      }
    }
  }

  std::string_view text(std::string_view key) const {
    const auto found = std::ranges::find(pairs_, key, &Pair::first);
    return found == pairs_.end() ? "" : found->second;
  }
  std::optional<std::int64_t> number(std::string_view key) const { return parse_number(text(key)); }

 private:
  using Pair = std::pair<std::string_view, std::string_view>;

  static std::string_view take_until(std::string_view& text, std::size_t end) {
    const std::string_view taken = text.substr(0, end);
    text.remove_prefix(taken.size());
    return taken;
  }

  static std::string_view take_value(std::string_view& text) {
    if (text.starts_with('"') || text.starts_with('\'')) {
      if (const std::size_t close = text.find(text.front(), 1); close != std::string_view::npos) {
        return take_until(text, close + 1).substr(1, close - 1);
      }
    }
    return take_until(text, text.find_first_of(" \t"));
  }

  std::vector<Pair> pairs_;
};

// Torque's "2:ppn=8+host:ppn=4".
std::int64_t cpus_of_node_request(std::string_view request) {
  Fields chunks;
  Fields parts;
  split(request, '+', chunks);
  double total = 0;
  for (const std::string_view chunk : chunks) {
    split(chunk, ':', parts);
    const auto per_node =
        std::ranges::find_if(parts, [](std::string_view part) { return part.starts_with("ppn="); });
    const auto cpus = per_node == parts.end() ? 1 : parse_number(per_node->substr(4)).value_or(1);
    total += static_cast<double>(parse_number(parts[0]).value_or(1)) * static_cast<double>(cpus);
  }
  return std::llround(std::clamp<double>(total, 0, most_cpus + 1));
}

std::int64_t cpus_of(const Attributes& job) {
  // Only Torque writes "total_execution_slots", and there "ncpus" may be a queue's idle default.
  for (const char* key : {"total_execution_slots", "Resource_List.ncpus", "Resource_List.procs"}) {
    if (const std::int64_t count = job.number(key).value_or(0); count > 0) {
      return count;
    }
  }
  const std::string_view nodes = job.text("Resource_List.nodes");
  return nodes.empty() ? job.number("resources_used.ncpus").value_or(0)
                       : cpus_of_node_request(nodes);
}

void add_job(std::string_view id, const Attributes& job, TraceBuilder& trace) {
  const auto queued = job.number("qtime") ? job.number("qtime") : job.number("ctime");
  const auto end = job.number("end");
  const Time start = job.number("start").value_or(0);
  const std::string_view project = job.text("project");
  if (id.find("[]") != std::string_view::npos) {
    trace.skip(Skip::array_parent);
  } else if (!queued || !end) {
    trace.skip(Skip::malformed);
  } else if (start <= 0) {
    trace.skip(Skip::never_ran);
  } else {
    trace.add({
        .id = id,
        .user = job.text("user"),
        .group = job.text("group"),
        .account = job.text("account"),
        .share = project == "_pbs_project_default" ? "" : project,
        .queue = job.text("queue"),
        .submit = std::max(*queued, job.number("etime").value_or(0)),
        .start = start,
        .run = *end - start,
        .walltime = parse_duration(job.text("Resource_List.walltime")).value_or(0),
        .ncpus = cpus_of(job),
        .ngpus = job.number("Resource_List.ngpus").value_or(0),
        .mem_kb = parse_size_kb(job.text("Resource_List.mem")).value_or(0),
    });
  }
}

// An end is stamped in local time and also given in epoch seconds, which shows the server's offset
// from UTC. The machine's zone stays if it agrees, since it also knows summer time.
bool learn_timezone(std::string_view stamp, Time end, TraceBuilder& trace) {
  constexpr Seconds offset_step = 900;
  cctz::time_point<cctz::seconds> local;
  if (end <= 0 || end > latest_submit ||
      !cctz::parse("%m/%d/%Y %H:%M:%S", std::string(stamp), cctz::utc_time_zone(), &local)) {
    return false;
  }
  const auto ahead = static_cast<double>(local.time_since_epoch().count() - end);
  const Seconds offset = std::llround(ahead / offset_step) * offset_step;
  if (std::abs(offset) > 14 * hour) {
    return false;
  }
  if (trace.timezone().lookup(local - cctz::seconds(offset)).offset != offset) {
    trace.offer_utc_offset(offset);
  }
  return true;
}

}  // namespace

bool begins_pbs_log(std::string_view line) { return parse_entry(line).has_value(); }

void read_pbs_log(LineReader& lines, TraceBuilder& trace) {
  Attributes job;
  bool knows_timezone = false;
  for (; !lines.at_end(); lines.advance()) {
    const auto entry = parse_entry(lines.line());
    if (!entry || entry->type != 'E') {
      trace.skip(entry ? Skip::not_a_job_end : Skip::malformed);
      continue;
    }
    job.read(entry->attributes);
    add_job(entry->id, job, trace);
    if (!knows_timezone) {
      knows_timezone = learn_timezone(entry->stamp, job.number("end").value_or(0), trace);
    }
  }
}

}  // namespace runorder::harness::simulate
