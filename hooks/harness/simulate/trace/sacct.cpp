// The output of `sacct --parsable2`: a header that names the columns, in any order, then the rows.

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <unordered_set>
#include <utility>

#include "hooks/harness/simulate/trace/fields.h"
#include "hooks/harness/simulate/trace/formats.h"

namespace runorder::harness::simulate {
namespace {

constexpr const char* how_to_export =
    "; export with `sacct --allusers --allocations --duplicates --parsable2 --starttime DATE "
    "--format JobID,User,Group,Account,Partition,Submit,Eligible,Start,End,Elapsed,Timelimit,NCPUS,"
    "AllocTRES`";

class Row {
 public:
  using Column = std::optional<std::size_t>;

  explicit Row(std::string_view header) : header_(header) {
    split(header_, '|', names_);
    free_text_ = sole_free_text();
  }
  Row(const Row&) = delete;
  Row& operator=(const Row&) = delete;

  // The first of these that the header has.
  Column column(std::initializer_list<std::string_view> wanted) const {
    for (const std::string_view name : wanted) {
      for (std::size_t index = 0; index < names_.size(); ++index) {
        if (equal_ignoring_case(names_[index], name)) {
          return index;
        }
      }
    }
    return std::nullopt;
  }

  bool is_header(std::string_view line) const { return line == header_; }

  // False if the line does not match the header.
  bool read(std::string_view line) {
    split(line, '|', fields_);
    if (free_text_ && fields_.size() > names_.size()) {
      const auto text = fields_.begin() + static_cast<std::ptrdiff_t>(*free_text_);
      fields_.erase(text, text + static_cast<std::ptrdiff_t>(fields_.size() - names_.size()));
    }
    return fields_.size() == names_.size();
  }

  std::string_view operator[](Column at) const { return at ? fields_[*at] : ""; }

 private:
  // sacct does not escape a '|' in what users write. With two such columns, nothing says which one
  // a spare '|' belongs to.
  Column sole_free_text() const {
    Column found;
    for (const std::string_view name :
         {"JobName", "Constraints", "Comment", "AdminComment", "SystemComment", "Extra",
          "SubmitLine", "WorkDir", "StdIn", "StdOut", "StdErr"}) {
      if (const Column at = column({name}); at && std::exchange(found, at)) {
        return std::nullopt;
      }
    }
    return found;
  }

  std::string header_;
  Fields names_;
  Fields fields_;
  Column free_text_;
};

struct Columns {
  explicit Columns(const Row& row)
      : cluster(row.column({"Cluster"})),
        id(row.column({"JobID", "JobIDRaw"})),
        user(row.column({"User", "UID"})),
        group(row.column({"Group", "GID"})),
        account(row.column({"Account"})),
        partition(row.column({"Partition"})),
        submit(row.column({"Submit", "Eligible"})),
        eligible(row.column({"Eligible"})),
        start(row.column({"Start"})),
        end(row.column({"End"})),
        elapsed(row.column({"ElapsedRaw", "Elapsed"})),
        limit(row.column({"Timelimit"})),
        limit_minutes(row.column({"TimelimitRaw"})),
        allocated_cpus(row.column({"AllocCPUS", "NCPUS"})),
        requested_cpus(row.column({"ReqCPUS"})),
        resources(row.column({"AllocTRES", "ReqTRES"})),
        allocation(row.column({"AllocTRES"})),
        state(row.column({"State"})) {}

  const char* first_missing() const {
    if (!id) {
      return "JobID";
    }
    if (!submit) {
      return "Submit";
    }
    if (!elapsed && !(start && end)) {
      return "Elapsed, or Start and End";
    }
    return allocated_cpus || requested_cpus || resources ? nullptr : "NCPUS";
  }

  Row::Column cluster, id, user, group, account, partition, submit, eligible, start, end, elapsed,
      limit, limit_minutes, allocated_cpus, requested_cpus, resources, allocation, state;
};

bool is_unset(std::string_view time) {
  return time.empty() || equal_ignoring_case(time, "Unknown") || equal_ignoring_case(time, "None");
}

// Local time, or epoch seconds under SLURM_TIME_FORMAT=%s.
std::optional<Time> parse_time(std::string_view text, const cctz::time_zone& zone) {
  if (const auto epoch = parse_number(text)) {
    return epoch;
  }
  for (const char* format : {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S%Ez"}) {
    if (cctz::time_point<cctz::seconds> time; cctz::parse(format, std::string(text), zone, &time)) {
      return std::clamp<Time>(time.time_since_epoch().count(), -1, latest_submit + 1);
    }
  }
  return std::nullopt;
}

// From "billing=8,cpu=8,gres/gpu=2,mem=16G".
std::string_view resource(std::string_view list, std::string_view prefix) {
  while (!list.empty() && !list.starts_with(prefix)) {
    list.remove_prefix(std::min(list.find(','), list.size() - 1) + 1);
  }
  return list.empty() ? list : list.substr(0, list.find(',')).substr(prefix.size());
}

// Slurm hands out whole cores or nodes, so what a job got is what it takes from the others.
std::int64_t cpus_of(const Row& row, const Columns& at) {
  for (const std::string_view text :
       {row[at.allocated_cpus], resource(row[at.resources], "cpu="), row[at.requested_cpus]}) {
    if (const std::int64_t count = parse_number(text).value_or(0); count > 0) {
      return count;
    }
  }
  return 0;
}

Seconds walltime_of(const Row& row, const Columns& at) {
  const Seconds minutes = parse_number(row[at.limit_minutes]).value_or(0);
  return parse_duration(row[at.limit]).value_or(std::clamp<Seconds>(minutes, 0, longest_run) * 60);
}

std::optional<Skip> why_no_whole_run(const Row& row, const Columns& at) {
  if (row[at.id].find('.') != std::string_view::npos) {
    return Skip::part_of_a_job;
  }
  if ((at.start && is_unset(row[at.start])) || equal_ignoring_case(row[at.state], "PENDING")) {
    return Skip::never_ran;
  }
  if ((at.end && is_unset(row[at.end])) || equal_ignoring_case(row[at.state], "RUNNING")) {
    return Skip::still_running;
  }
  return std::nullopt;
}

// A job that is cancelled while it waits may be stamped as starting and ending at that moment.
bool looks_cancelled_while_waiting(const Row& row, const Columns& at) {
  return at.allocation ? row[at.allocation].empty() : row[at.state].starts_with("CANCELLED");
}

void add_job(const Row& row, const Columns& at, TraceBuilder& trace) {
  const auto time = [&](Row::Column column) {
    return is_unset(row[column]) ? std::nullopt : parse_time(row[column], trace.timezone());
  };
  const auto submit = time(at.submit);
  const auto start = time(at.start);
  // Elapsed goes first: it leaves out suspensions, and is right across a change of summer time.
  std::optional<Seconds> run = parse_duration(row[at.elapsed]);
  if (const auto end = run ? std::nullopt : time(at.end); start && end) {
    run = *end - *start;
  }
  if (!submit || !run) {
    trace.skip(Skip::malformed);
    return;
  }
  if (*run == 0 && looks_cancelled_while_waiting(row, at)) {
    trace.skip(Skip::never_ran);
    return;
  }
  trace.add({
      .id = row[at.id],
      .user = row[at.user],
      .group = row[at.group],
      .account = row[at.account],
      .share = row[at.account],
      .queue = row[at.partition],
      .submit = std::max(*submit, time(at.eligible).value_or(*submit)),
      .start = start,
      .run = *run,
      .walltime = walltime_of(row, at),
      .ncpus = cpus_of(row, at),
      .ngpus = parse_number(resource(row[at.resources], "gres/gpu=")).value_or(0),
      .mem_kb = parse_size_kb(resource(row[at.resources], "mem=")).value_or(0),
  });
}

}  // namespace

bool begins_sacct(std::string_view line) { return line.find('|') != std::string_view::npos; }

void read_sacct(LineReader& lines, TraceBuilder& trace) {
  Row row(lines.line());
  const Columns columns(row);
  if (const char* missing = columns.first_missing()) {
    lines.fail(std::string("sacct's header line lacks ") + missing + how_to_export);
  }
  // Exports joined with cat repeat the header, and each job that was there in two of their periods.
  std::unordered_set<std::string> runs;
  for (; !lines.at_end(); lines.advance()) {
    if (row.is_header(lines.line())) {
      continue;
    }
    if (!row.read(lines.line())) {
      trace.skip(Skip::malformed);
    } else if (const auto cause = why_no_whole_run(row, columns)) {
      trace.skip(*cause);
    } else if (!runs.insert(fmt::format("{}|{}|{}|{}", row[columns.cluster], row[columns.id],
                                        row[columns.submit], row[columns.start]))
                    .second) {
      trace.skip(Skip::repeated);
    } else {
      add_job(row, columns, trace);
    }
  }
}

}  // namespace runorder::harness::simulate
