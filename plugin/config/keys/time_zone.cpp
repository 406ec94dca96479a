#include "plugin/config/keys/time_zone.h"

#include <algorithm>
#include <cstdlib>

#include "core/text/ascii.h"
#include "plugin/config/file/memory_probe.h"
#include "plugin/config/reader_limits.h"

namespace runorder::config {
namespace {

constexpr std::size_t longest_zone_name = 64;

// cctz keeps each result for the life of the process, also that of a load that ran out of memory,
// which it then passes off as UTC. Another spelling of the same file gets a fresh try.
std::optional<cctz::time_zone> load_zone(std::string name) {
  require_memory(limits::mebibyte);
  cctz::time_zone zone;
  for (;; name.insert(0, name.starts_with('/') ? "/." : "./")) {
    if (!cctz::load_time_zone(name, &zone)) {
      return std::nullopt;
    }
    if (zone.name() == name) {
      return zone;
    }
  }
}

// cctz would open any path.
bool could_name_a_zone(std::string_view name) {
  return !name.empty() && name.size() <= longest_zone_name && ascii::is_letter(name[0]) &&
         std::ranges::all_of(name, [](char letter) {
           return ascii::is_alphanumeric(letter) || ascii::is_one_of(letter, "/_+-");
         });
}

}  // namespace

cctz::time_zone read_time_zone(const Value& value) {
  const std::string name(value.text());
  const auto zone = could_name_a_zone(name) ? load_zone(name) : std::nullopt;
  if (!zone) {
    value.refuse(
        "name a zone of the time zone database, such as \"Europe/Berlin\" or \"UTC\", in that "
        "letter case, and check that tzdata is installed");
  }
  return *zone;
}

std::optional<cctz::time_zone> machine_time_zone() {
  const char* variable = std::getenv("TZ");  // NOLINT(concurrency-mt-unsafe): we never set any
  if (variable == nullptr) {
    return load_zone("/etc/localtime").value_or(cctz::time_zone());
  }
  const std::string name = variable + (variable[0] == ':' ? 1 : 0);
  if (name.empty() || name == "UTC0") {
    return cctz::time_zone();
  }
  // cctz's own name for an offset, such as "Fixed/UTC+05:30:00", which is all that some logs give.
  const bool is_offset = name.starts_with("Fixed/UTC");
  return name.starts_with('/') || is_offset || could_name_a_zone(name) ? load_zone(name)
                                                                       : std::nullopt;
}

}  // namespace runorder::config
