#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engine.h"

namespace runorder::test_support {

inline constexpr Time monday_10am = 1'799'056'800;  // 2027-01-04, UTC
inline constexpr Seconds hour = 3600;

struct JobSpec {
  std::string queue;  // by default, the first
  std::string user;
  std::string group;
  std::string account;
  int ncpus = 1;
  Seconds walltime = 0;
  int priority = 0;
};

// A host for tests of the core. Jobs are submitted in the order in which they are added.
class Cluster {
 public:
  Cluster(const std::string& config, std::int64_t ncpus,
          const std::vector<std::string>& queue_names = {"Q"});

  Queue& add_queue(const std::string& name, int priority = 0);
  Job& add(const std::string& id, const JobSpec& spec = {});
  // Jobs <prefix>1 to <prefix><count>.
  void add_many(const std::string& prefix, int count, const JobSpec& spec);
  Job& add_running(const std::string& id, const JobSpec& spec, Seconds since = 0);
  Job& add_finished(const std::string& id, const JobSpec& spec, Time start, Time end);
  void clear_jobs();
  void reload(const std::string& config);

  CycleInput input();
  const CycleResult& run(Mode mode = Mode::full);
  // These run a cycle, and give ids with spaces between.
  std::string starts() { return ids_of(run().started); }
  std::string order(Mode mode = Mode::full) { return ids_of(run(mode).order); }
  // "ann=2 bob=1"
  std::string starts_by_user();

  std::string ids_of(std::span<const JobIndex> rows) const;
  JobIndex row(const std::string& id) const;
  Job& job(const std::string& id) { return jobs[row(id)]; }
  // About the last cycle.
  std::string reason(const std::string& id) const;
  std::string describe(const std::string& id) { return engine.describe(row(id)); }
  std::string explain(const std::string& id) { return engine.explain(row(id)); }
  std::string top_jobs() const;  // "J1+3600": the planned start, after now
  std::string held_back() const;
  ShareReport share(const std::string& name, PolicyIndex policy = 0) const;

  Names names;
  Engine engine;
  Time now = monday_10am;
  std::vector<Pool> pools;
  std::vector<Queue> queues;
  std::vector<Job> jobs;
  std::vector<Name> resource_names;
  std::vector<double> resource_values;
  std::optional<UsageSeeds> seeds;
  CycleResult result;

 private:
  std::vector<std::string> ids_;
};

}  // namespace runorder::test_support

#define EXPECT_MENTIONS(text, part) \
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, std::string(part), std::string(text))
