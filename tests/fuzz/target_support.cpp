#include "tests/fuzz/target_support.h"

#include <runorder.h>

#include <algorithm>

#include "tests/support/files.h"

namespace runorder::fuzz {

std::string_view take_part(std::string_view& bytes) {
  const std::string_view part = bytes.substr(0, bytes.find('\f'));
  bytes.remove_prefix(std::min(part.size() + 1, bytes.size()));
  return part;
}

std::string as_file(std::string_view name, std::string_view bytes) {
  static const test_support::TempFolder folder;
  return folder.write(name, bytes);
}

void open_config(const std::string& text) {
  // Paths in the text that are not absolute lead into our own folder, and nothing is written.
  static const std::string path = as_file("config/site.conf", "");
  static const std::string holidays = as_file("config/holidays", "YEAR 2027\nweekday 0600 1730\n");
  const runorder_api& api = *runorder_get_api(RUNORDER_ABI_MAJOR);
  const runorder_options options{.size = sizeof options,
                                 .flags = RUNORDER_OPEN_READ_ONLY | RUNORDER_OPEN_NO_STATE,
                                 .config_path = path.c_str(),
                                 .config_text = text.c_str()};
  runorder_instance* instance = nullptr;
  const runorder_status status = api.open(&options, &instance, nullptr, 0);
  require(status == RUNORDER_OK || status == RUNORDER_BAD_CONFIG, "a text is valid or refused");
  runorder_rules rules{.size = sizeof rules};
  require(instance == nullptr || api.get_rules(instance, 1'799'056'800, &rules) == RUNORDER_OK,
          "a valid configuration has rules");
  api.close(instance);
}

}  // namespace runorder::fuzz
