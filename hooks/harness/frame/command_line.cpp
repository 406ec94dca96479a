#include "hooks/harness/frame/command_line.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ostream>

#include "hooks/harness/frame/help.h"
#include "hooks/harness/frame/parse_arguments.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness {
namespace {

bool asks_for_help(const std::vector<std::string>& words) {
  return std::any_of(words.begin(), std::ranges::find(words, "--"),
                     [](const std::string& word) { return word == "--help" || word == "-h"; });
}

// Takes the command's name off the front of `words`.
const Command* take_command(const std::vector<Command>& commands, std::vector<std::string>& words) {
  for (const int length : {2, 1}) {
    if (std::ssize(words) < length) continue;
    const std::string name = length == 1 ? words[0] : words[0] + " " + words[1];
    const auto found = std::ranges::find(commands, name, &Command::name);
    if (found == commands.end()) continue;
    words.erase(words.begin(), words.begin() + length);
    return &*found;
  }
  return nullptr;
}

void answer_without_command(const std::vector<Command>& commands, std::string_view version,
                            const std::vector<std::string>& words, std::ostream& out) {
  if (words.empty()) throw UsageError("name a command");
  const std::string& first = words.front();
  std::vector<Command> family;
  std::string choices;
  for (const Command& command : commands) {
    if (!command.name.starts_with(first + " ")) continue;
    family.push_back(command);
    choices += (choices.empty() ? "" : ", ") + command.name.substr(first.size() + 1);
  }
  if (first == "--version") {
    out << "runorder " << version << '\n';
  } else if (asks_for_help(words) && (first.starts_with('-') || !family.empty())) {
    print_overview(family.empty() ? commands : family, out);
  } else if (!family.empty()) {
    throw UsageError("\"" + first + "\" must be followed by one of: " + choices);
  } else if (first.starts_with('-')) {
    throw UsageError("name a command before \"" + first + "\"");
  } else {
    throw UsageError("unknown command \"" + first + "\"");
  }
}

}  // namespace

int run_command_line(const std::vector<Command>& commands, std::string_view version,
                     std::vector<std::string> words, std::ostream& out) {
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const Command* command = take_command(commands, words);
  // A stream of our own, since writing to stderr flushes std::cout, which then must not throw.
  std::ostream checked(out.rdbuf());
  checked.exceptions(std::ios::badbit);
  try {
    if (command == nullptr) {
      answer_without_command(commands, version, words, checked);
    } else if (asks_for_help(words)) {
      print_help(*command, checked);
    } else {
      command->run(parse_arguments(*command, words), checked);
    }
    checked.flush();
    if (out.bad()) checked.setstate(std::ios::badbit);
    return 0;
  } catch (const UsageError& error) {
    print_diagnostic(error.what());
    print_diagnostic("see \"runorder " + (command != nullptr ? command->name + " " : "") +
                     "--help\"");
    return exit_bad_usage;
  } catch (const std::bad_alloc&) {
    print_diagnostic("out of memory");
  } catch (const std::exception& error) {
    const std::string cause = std::strerror(errno);
    print_error(checked.bad() ? "cannot write the output: " + cause : error.what());
  }
  return exit_bad_input;
}

}  // namespace runorder::harness
