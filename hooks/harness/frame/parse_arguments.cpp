#include "hooks/harness/frame/parse_arguments.h"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

namespace runorder::harness {
namespace {

namespace po = boost::program_options;

std::vector<po::option> split(const Command& command, const std::vector<std::string>& words) {
  po::options_description known;
  for (const Option& option : command.options) {
    if (option.value_name.empty()) {
      known.add_options()(option.name.c_str(), "");
    } else {
      known.add_options()(option.name.c_str(), po::value<std::string>(), "");
    }
  }
  // An abbreviation that works today would break a script once a second option shared it.
  const int style = po::command_line_style::default_style ^ po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(known).style(style).run().options;
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
}

void add_option(const Command& command, const po::option& typed, Arguments& arguments) {
  const Option& option = *std::ranges::find(command.options, typed.string_key, &Option::name);
  const std::string value = typed.value.empty() ? "" : typed.value.front();
  // An unset shell variable must not pass for "use the default", nor the next option for a value.
  if (!option.value_name.empty() && (value.empty() || value.starts_with("--"))) {
    throw UsageError("--" + option.name + " needs a value: " + option.value_name);
  }
  if (!option.repeats && arguments.has(option.name)) {
    throw UsageError("--" + option.name + " is given more than once");
  }
  arguments.add(option.name, value);
}

}  // namespace

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments;
  auto operand = command.operands.begin();
  for (const po::option& typed : split(command, words)) {
    if (!typed.string_key.empty()) {
      add_option(command, typed, arguments);
    } else if (operand == command.operands.end()) {
      throw UsageError("unexpected argument \"" + typed.value.front() + "\"");
    } else {
      arguments.add(operand->name, typed.value.front());
      if (!operand->repeats) ++operand;
    }
  }
  for (const Option& option : command.options) {
    if (option.required && !arguments.has(option.name)) {
      throw UsageError("--" + option.name + " " + option.value_name + " is missing");
    }
  }
  for (const Operand& wanted : command.operands) {
    if (wanted.required && !arguments.has(wanted.name)) {
      throw UsageError(wanted.name + " is missing");
    }
  }
  return arguments;
}

}  // namespace runorder::harness
