#include "hooks/harness/pbs/install/changes.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <iostream>
#include <stdexcept>

#include "core/text/ascii.h"
#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/text/json_writer.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness::pbs_install {
namespace {

void show(const Changes& changes, std::ostream& out) {
  if (changes.empty()) out << "Nothing to change.\n";
  std::size_t number = 0;
  for (const Change& change : changes) {
    const std::string text = boost::replace_all_copy(change.description, "\n", "\n      ");
    out << fmt::format("{:2}. {}\n", ++number, printable_lines(text));
  }
}

void show_json(const Changes& changes, std::ostream& out) {
  JsonWriter json(out);
  json.begin_object().key("changes").begin_array();
  for (const Change& change : changes) json.value(change.description);
  json.end_array().end_object();
}

bool is_confirmed() {
  std::cerr << "Make these changes? [y/N] ";
  std::string answer;
  if (!std::getline(std::cin, answer)) std::cerr << '\n';
  answer = ascii::to_lower(ascii::trim(answer));
  return answer == "y" || answer == "yes";
}

}  // namespace

std::vector<Option> confirmation_options() {
  return {{"yes", "", "Make the changes without asking"},
          {"dry-run", "", "Only show the changes"},
          json_option()};
}

void confirm_and_apply(const Changes& changes, const Arguments& arguments, std::ostream& out) {
  (arguments.has("json") ? show_json : show)(changes, out);
  out.flush();
  if (changes.empty() || arguments.has("dry-run")) return;
  if (!arguments.has("yes") && !is_confirmed()) {
    throw std::runtime_error("nothing was changed; answer y, or pass --yes");
  }
  std::size_t number = 0;
  for (const Change& change : changes) {
    ++number;
    try {
      change.apply();
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format(
          "step {} failed: {}\nThe steps before it stand. Repeat the command to go on, or run "
          "`runorder pbs uninstall` to go back.",
          number, error.what()));
    }
  }
  if (!arguments.has("json")) out << "Done.\n";
}

}  // namespace runorder::harness::pbs_install
