#include "hooks/harness/frame/library_options.h"

#include <filesystem>
#include <utility>

#include "hooks/harness/frame/input.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {

Option config_option() {
  return {.name = "config", .value_name = "FILE", .help = "The configuration", .required = true};
}

Option state_option() {
  return {"state", "DB", "The usage ledger, in place of the configuration's"};
}

Option plugin_option() {
  return {"plugin", "FILE", "The librunorder.so to load, in place of the command's own"};
}

Option json_option() { return {"json", "", "Print JSON"}; }

host::Library load_library(const Arguments& arguments) {
  return host::Library(arguments.text("plugin"));
}

host::InstanceOptions instance_options(const std::string& config_path, std::uint32_t flags) {
  host::InstanceOptions options{.config_path = input_name(config_path), .flags = flags};
  // The library reads only regular files, lest a scheduler wait on a pipe. A command may wait.
  if (std::error_code absent;
      config_path == "-" || std::filesystem::is_other(config_path, absent)) {
    constexpr std::size_t librarys_limit = 64 * mebibyte;
    options.config_text = read_input(config_path, librarys_limit);
    // The library takes a C string, and would not see what follows.
    refuse_nul_bytes(*options.config_text, options.config_path);
  }
  options.log = [](int level, const char* message) {
    if (level == RUNORDER_LOG_WARNING) print_warning(message);
    if (level == RUNORDER_LOG_ERROR) print_error(message);
  };
  return options;
}

host::Instance open_instance(const Arguments& arguments, std::uint32_t flags) {
  host::InstanceOptions options = instance_options(arguments.text("config"), flags);
  options.state_path = arguments.text("state");
  return {load_library(arguments), std::move(options)};
}

}  // namespace runorder::harness
