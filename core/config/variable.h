#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace runorder {

// The numbers of a job that sort keys and formulas can use. job_values.h reads them.
enum class Field : std::uint8_t {
  priority,
  qos_priority,
  queue_priority,
  ncpus,
  mem,
  ngpus,
  walltime,
  cput,
  charge,
  eligible_time,
  fairshare_perc,
  fairshare_tree_usage,
  fairshare_factor,
  site_resource,
};

struct FieldName {
  std::string_view name;
  Field field;
};

// A field's first name is the one shown; the others are PBS's spellings, which formulas carry over.
inline constexpr std::array field_names{
    FieldName{"priority", Field::priority},
    FieldName{"job_priority", Field::priority},
    FieldName{"qos_priority", Field::qos_priority},
    FieldName{"queue_priority", Field::queue_priority},
    FieldName{"ncpus", Field::ncpus},
    FieldName{"mem", Field::mem},
    FieldName{"ngpus", Field::ngpus},
    FieldName{"walltime", Field::walltime},
    FieldName{"cput", Field::cput},
    FieldName{"charge", Field::charge},
    FieldName{"eligible_time", Field::eligible_time},
    FieldName{"fairshare_perc", Field::fairshare_perc},
    FieldName{"fair_share_perc", Field::fairshare_perc},
    FieldName{"fairshare_tree_usage", Field::fairshare_tree_usage},
    FieldName{"fairshare_factor", Field::fairshare_factor},
};

struct Variable {
  Field field = Field::priority;
  std::uint32_t site_resource = 0;  // index into Config::site_resources

  bool operator==(const Variable&) const = default;
};

// These come from the configuration's first share tree, which must exist.
constexpr bool needs_share_tree(Field field) {
  return field == Field::fairshare_perc || field == Field::fairshare_tree_usage ||
         field == Field::fairshare_factor;
}

std::optional<Variable> find_variable(std::string_view name,
                                      std::span<const std::string> site_resources);
std::string_view name_of(Variable variable, std::span<const std::string> site_resources);

}  // namespace runorder
