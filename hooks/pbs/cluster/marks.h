#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "hooks/pbs/server/record.h"

// What we write on jobs. Users can read these resources but not set them.
namespace runorder::pbs {

// The scheduler sorts by it, highest first. Unset counts as 0.
inline constexpr const char* rank_resource = "runorder_rank";
// False holds a job back, but only in a cycle for which we set the server's side to True. It is
// never True on a job, which a failure of ours would then block.
inline constexpr const char* go_resource = "runorder_go";
// On an array whose max_run_subjobs we have lowered: what we changed, so that any later run can
// undo it.
inline constexpr const char* cap_resource = "runorder_cap";

// An array has one rank, so only max_run_subjobs can make it take turns with other jobs.
class ArrayCap {
 public:
  ArrayCap() = default;
  // PBS cannot unset max_run_subjobs, so the array's size stands for "no limit".
  ArrayCap(const Record& array, std::int64_t size);

  // The owner's limit on running subjobs.
  std::int64_t owners_limit() const { return owners_limit_; }

  // These add what must be written, which may be nothing. An array at its limit would take a
  // backfill slot from the real top job, unless it `gives_up_top_slot`.
  void impose(std::int64_t limit, bool gives_up_top_slot, std::vector<Attribute>& writes) const;
  void lift(std::vector<Attribute>& writes) const;

 private:
  void write(std::int64_t limit, bool gives_up_top_slot, const std::string& note,
             std::vector<Attribute>& writes) const;

  std::string note_;  // "OURS/OWNERS", and "/t" if it was we who set topjob_ineligible
  std::int64_t limit_ = 0;
  std::int64_t owners_limit_ = 0;
  bool is_ineligible_ = false;
  bool site_made_ineligible_ = false;
};

}  // namespace runorder::pbs
