#include "hooks/pbs/cluster/marks.h"

#include <fmt/core.h>

#include "hooks/pbs/server/values.h"

namespace runorder::pbs {

ArrayCap::ArrayCap(const Record& array, std::int64_t size)
    : note_(array.get("Resource_List", cap_resource)),
      limit_(parse_integer(array.get("max_run_subjobs")).value_or(size)),
      owners_limit_(limit_),
      is_ineligible_(is_true(array.get("topjob_ineligible"))),
      site_made_ineligible_(is_ineligible_ && !note_.ends_with("/t")) {
  // A limit other than the one that we wrote is the owner's new one.
  const std::vector<std::string_view> noted = split(note_, '/');
  if (noted.size() >= 2 && parse_integer(noted[0]) == limit_) {
    owners_limit_ = parse_integer(noted[1]).value_or(size);
  }
}

void ArrayCap::impose(std::int64_t limit, bool gives_up_top_slot,
                      std::vector<Attribute>& writes) const {
  if (limit >= owners_limit_) {
    lift(writes);
    return;
  }
  const char* flag = gives_up_top_slot && !site_made_ineligible_ ? "/t" : "";
  write(limit, gives_up_top_slot, fmt::format("{}/{}{}", limit, owners_limit_, flag), writes);
}

void ArrayCap::lift(std::vector<Attribute>& writes) const {
  write(owners_limit_, false, "", writes);
}

void ArrayCap::write(std::int64_t limit, bool gives_up_top_slot, const std::string& note,
                     std::vector<Attribute>& writes) const {
  if (limit != limit_) writes.push_back({"max_run_subjobs", "", std::to_string(limit)});
  const bool ineligible = gives_up_top_slot || site_made_ineligible_;
  if (ineligible != is_ineligible_) {
    writes.push_back({"topjob_ineligible", "", ineligible ? "True" : "False"});
  }
  if (note != note_) writes.push_back({"Resource_List", cap_resource, note});
}

}  // namespace runorder::pbs
