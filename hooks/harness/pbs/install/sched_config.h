#pragma once

#include <array>
#include <string>
#include <string_view>

// Our edits of sched_config. They can be taken out again whatever else has been edited since, and
// the file is then the same, byte for byte, as if we had never been there.
namespace runorder::harness::pbs_install {

struct SchedConfigEdit {
  std::string wrapper;
  std::array<bool, 2> is_strict{};  // by RUNORDER_PRIME and RUNORDER_NON_PRIME
};

// Comments out the lines that order jobs, adds runorder_go to `resources`, and puts our lines
// first. Edits that are already there are replaced.
std::string add_our_edits(std::string_view text, const SchedConfigEdit& edit);
std::string remove_our_edits(std::string_view text);

// The lines of either that the other lacks, after "- " and "+ ".
std::string changed_lines(std::string_view before, std::string_view after);

}  // namespace runorder::harness::pbs_install
