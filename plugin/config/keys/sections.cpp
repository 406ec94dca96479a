#include "plugin/config/keys/sections.h"

#include "plugin/config/reader_limits.h"

namespace runorder::config {

std::string Reading::path(const Value& value) const {
  return value.text().empty() ? "" : (folder / value.name(limits::path_bytes)).string();
}

void Reading::list_setting(std::string_view key, std::string_view default_value) {
  const auto value = root.find(key);
  const std::string text = value ? value->written() : std::string(default_value);
  loaded.settings.push_back({std::string(key), text, text, text == default_value});
}

}  // namespace runorder::config
