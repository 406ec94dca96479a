#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/time.h"
#include "hooks/harness/import/pbs/source_file.h"

// The grammar of sched_config, as OpenPBS 23.06 reads it, oddities included.
namespace runorder::harness::pbs_import {

// `name: value [suffix]`
struct SchedConfigLine {
  Line source;
  std::string name;
  std::optional<std::string> value;
  std::optional<std::string> suffix;
  std::optional<std::string> surplus;  // the first word after the suffix

  bool has_bad_suffix() const;
  bool applies_in(Period period) const;

  // These need a value. As a number, a word is -1, unless it is true (1) or false (0).
  std::int64_t number() const;
  bool is_whole_number() const;
  // None if PBS finds no number in it.
  std::optional<double> seconds() const;
};

// Joins continued lines, and leaves out comments.
std::vector<SchedConfigLine> read_sched_config_lines(const SourceFile& file);

}  // namespace runorder::harness::pbs_import
