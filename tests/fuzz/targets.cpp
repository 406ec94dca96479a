#include "tests/fuzz/targets.h"

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/calendar/pbs_holidays.h"
#include "core/formula/formula.h"
#include "hooks/harness/import/aws/import_aws.h"
#include "hooks/harness/import/pbs/import_pbs.h"
#include "hooks/harness/pbs/saved_cluster.h"
#include "hooks/harness/simulate/trace/read_trace.h"
#include "hooks/harness/snapshot/snapshot.h"
#include "hooks/harness/usage/usage_file.h"
#include "tests/fuzz/target_support.h"

namespace runorder::fuzz {
namespace {

void config(std::string_view bytes) { open_config(std::string(bytes)); }

void holidays(std::string_view bytes) { parse_pbs_holidays(bytes); }

void formula(std::string_view bytes) {
  allowing_refusal([&] {
    const Formula parsed(bytes);
    constexpr std::array values{0.0, -2.5, 7.0, 1e300};
    const std::vector<const double*> columns(parsed.variables().size(), values.data());
    std::array<double, values.size()> results{};
    std::vector<double> scratch;
    parsed.evaluate(columns, results, scratch);
  });
}

void snapshot(std::string_view bytes) {
  allowing_refusal([&] {
    harness::Snapshot table;
    harness::parse_snapshot(std::string(bytes), "input", table);
  });
}

void import_pbs_file(const std::string& name, std::string_view bytes) {
  const std::string sched_config = as_file(name + "/sched_config", "fair_share: true all\n");
  as_file(name + "/" + name, bytes);
  const std::string folder = sched_config.substr(0, sched_config.rfind('/'));
  allowing_refusal(
      [&] { open_config(harness::import_pbs({.folder = folder, .timezone = "UTC"}).config); });
}

void aws(std::string_view bytes) {
  allowing_refusal([&] { open_config(harness::import_aws(as_file("aws.json", bytes)).config); });
}

// The output of qstat -f, qstat -Qf and pbsnodes.
void pbs_json(std::string_view bytes) {
  const auto next_file = [&bytes](std::string_view name) {
    return as_file(name, take_part(bytes));
  };
  allowing_refusal([&] {
    std::vector<std::string> notes;
    harness::read_saved_cluster(
        {next_file("jobs"), next_file("queues"), next_file("nodes"), "", "UTC"}, notes);
  });
}

void usage(std::string_view bytes) {
  allowing_refusal([&] {
    for (const harness::UsageEntry& entry : harness::read_usage_file(bytes, "input").entries) {
      require(entry.history >= 0 && entry.history <= harness::largest_usage, "usage is in range");
    }
  });
}

// One target for SWF, PBS accounting logs and sacct: the first line picks the reader.
void trace(std::string_view bytes) {
  allowing_refusal([&] {
    harness::simulate::read_trace(as_file("trace", bytes), {.ncpus = 64, .timezone = "UTC"});
  });
}

constexpr std::array targets{
    Target{"abi", call_abi},
    Target{"aws", aws},
    Target{"config", config},
    Target{"dedicated_time", [](std::string_view in) { import_pbs_file("dedicated_time", in); }},
    Target{"formula", formula},
    Target{"holidays", holidays},
    Target{"pbs_json", pbs_json},
    Target{"pbs_text", read_pbs_text},
    Target{"resource_group", [](std::string_view in) { import_pbs_file("resource_group", in); }},
    Target{"sched_config", [](std::string_view in) { import_pbs_file("sched_config", in); }},
    Target{"slurm_text", read_slurm_text},
    Target{"snapshot", snapshot},
    Target{"trace", trace},
    Target{"usage", usage},
};

}  // namespace

std::span<const Target> all_targets() { return targets; }

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

}  // namespace runorder::fuzz
