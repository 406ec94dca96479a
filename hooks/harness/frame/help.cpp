#include "hooks/harness/frame/help.h"

#include <ostream>

#include "hooks/harness/text/table.h"

namespace runorder::harness {
namespace {

std::string spelling(const Option& option) {
  return "--" + option.name + (option.value_name.empty() ? "" : " " + option.value_name);
}

template <typename Part>
std::string synopsis(const Part& part, const std::string& text) {
  return (part.required ? text : "[" + text + "]") + (part.repeats ? "..." : "");
}

}  // namespace

void print_overview(const std::vector<Command>& commands, std::ostream& out) {
  out << "runorder decides which batch jobs run next, and says why the others wait.\n\n"
         "Usage: runorder COMMAND [OPTION]... [ARGUMENT]...\n"
         "       runorder COMMAND --help\n"
         "       runorder --version\n\n"
         "Commands:\n";
  for (const Command& command : commands) {
    out << "  " << command.name << ": " << command.summary << "\n      " << command.example << '\n';
  }
  out << "\nA file named - is standard input. The exit status is 1 for bad input and 2 for bad "
         "usage.\n";
}

void print_help(const Command& command, std::ostream& out) {
  out << "Usage: runorder " << command.name;
  for (const Option& option : command.options) out << ' ' << synopsis(option, spelling(option));
  for (const Operand& operand : command.operands) out << ' ' << synopsis(operand, operand.name);
  out << "\n\n" << command.summary << ".\n\n";

  Table options({{"Options:"}, {""}});
  for (const Option& option : command.options) options.add({"  " + spelling(option), option.help});
  options.add({"  --help", "Show this text"});
  options.print(out);
  out << "\nExample:\n  " << command.example << '\n';
}

}  // namespace runorder::harness
