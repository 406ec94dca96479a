#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hooks/harness/simulate/trace/line_reader.h"
#include "hooks/harness/simulate/trace/read_trace.h"

namespace runorder::harness::simulate {

// One job as a log has it, not yet checked.
struct Record {
  std::string_view id;
  std::string_view user;
  std::string_view group;
  std::string_view account;
  std::string_view share;  // as the adapter to that scheduler fills it in
  std::string_view queue;
  Time submit = 0;
  std::optional<Time> start;  // on the real machine
  Seconds run = 0;
  Seconds walltime = 0;  // 0 or less: not given
  std::int64_t ncpus = 0;
  std::int64_t ngpus = 0;
  std::int64_t mem_kb = 0;
};

// What every format has in common: which records count, and what holds where the log is silent.
class TraceBuilder {
 public:
  TraceBuilder(const LineReader& lines, TraceOptions options);

  // These two are about the reader's current line.
  void add(const Record& record);
  void skip(Skip cause) { count_skip(cause, lines_.number()); }

  void set_origin(std::int64_t epoch) { trace_.origin = epoch; }
  // The user's options win over these.
  void offer_cpus(std::int64_t ncpus) { offered_cpus_ = ncpus; }
  void offer_timezone(const std::string& name);
  void offer_utc_offset(Seconds offset);

  const cctz::time_zone& timezone() const { return zone_; }

  Trace finish(std::string format);

 private:
  struct Source {
    std::optional<Time> start;
    std::size_t line = 0;
  };
  using Index = std::unordered_map<std::string, std::uint32_t>;

  void count_skip(Skip cause, std::size_t line);
  std::int64_t machine_cpus();
  std::int64_t most_cpus_in_use() const;
  void drop_jobs_wider_than_machine();

  const LineReader& lines_;
  TraceOptions options_;
  Trace trace_;
  std::vector<Source> sources_;  // one for each job
  Index name_index_;
  Index queue_index_;
  std::int64_t offered_cpus_ = 0;
  cctz::time_zone zone_ = cctz::local_time_zone();
};

}  // namespace runorder::harness::simulate
