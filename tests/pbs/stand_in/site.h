#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hooks/pbs/cycle/cycle.h"
#include "tests/pbs/stand_in/state.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace runorder::stand_in {

inline constexpr std::int64_t capture_time = 1'799'059'587;
std::string capture_path(std::string_view name);

using Ids = std::vector<std::string>;

// Sets attributes from text such as "queue=workq Resource_List.ncpus=2".
void set(pbs::Record& record, std::string_view assignments);

// A stand-in PBS installation, which the environment points to while it lives. It starts in the
// captured state.
class Site {
 public:
  Site();
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site();

  // No jobs, one queue (workq), and one vnode with that many CPUs.
  void reset(int ncpus);
  pbs::Record& add(const std::string& kind, const std::string& name, std::string_view assignments);
  pbs::Record& get(const std::string& kind, std::string_view name);
  pbs::Record& server() { return state["server"].at(0); }
  // A job of one CPU in workq. Submits `count` of them, named PREFIX1, PREFIX2 and so on.
  void submit(const std::string& id, const std::string& user, std::string_view assignments = {});
  void submit(int count, const std::string& prefix, const std::string& user,
              std::string_view assignments = {});
  void submit_array(const std::string& id, const std::string& user, int size,
                    std::string_view assignments = {});
  void finish(const std::string& id);

  // Runs the adapter, in this process, and returns whether hold-backs are in force.
  bool order();
  // What a scheduler without strict ordering then does. It has no place for a job that asks for the
  // resource `absent`. Returns the ids of the jobs and subjobs that it starts.
  Ids schedule();
  Ids cycle();  // both

  // The waiting jobs, in the order in which PBS would try them.
  Ids by_rank();
  Ids held_back();
  std::size_t alterations() { return state["alter"].size(); }  // by the last order()
  int running(std::string_view user);

  void configure(std::string_view text);
  // These see the state, and may change it.
  test_support::Finished run(const std::vector<std::string>& words, const std::string& input = {});
  test_support::Finished runorder(std::vector<std::string> words, const std::string& input = {});

  test_support::TempFolder folder;
  State state;
  pbs::CycleSettings settings;
  std::int64_t now = capture_time;
  std::string log;  // of the last order()

 private:
  std::string start(const std::string& id);
  void count_subjobs(pbs::Record& array);

  bool holds_in_force_ = false;
  std::int64_t submissions_ = 0;
};

}  // namespace runorder::stand_in
