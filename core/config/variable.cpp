#include "core/config/variable.h"

#include <algorithm>

namespace runorder {

std::optional<Variable> find_variable(std::string_view name,
                                      std::span<const std::string> site_resources) {
  for (const FieldName& known : field_names) {
    if (known.name == name) {
      return Variable{known.field};
    }
  }
  const auto resource = std::find(site_resources.begin(), site_resources.end(), name);
  if (resource == site_resources.end()) {
    return std::nullopt;
  }
  return Variable{Field::site_resource,
                  static_cast<std::uint32_t>(resource - site_resources.begin())};
}

std::string_view name_of(Variable variable, std::span<const std::string> site_resources) {
  for (const FieldName& known : field_names) {
    if (known.field == variable.field) {
      return known.name;
    }
  }
  return site_resources[variable.site_resource];
}

}  // namespace runorder
