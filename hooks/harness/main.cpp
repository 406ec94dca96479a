#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "hooks/harness/commands.h"
#include "hooks/harness/frame/command_line.h"
#include "hooks/harness/text/terminal.h"

int main(int argc, char** argv) {
  namespace harness = runorder::harness;
  // The first file opened would take the place of a closed output, and be written to.
  if (fcntl(STDOUT_FILENO, F_GETFD) < 0) {
    harness::print_diagnostic("cannot write the output: it is closed");
    return harness::exit_bad_input;
  }
  // A reader that has gone, or a limit on file size, is reported like any other failed write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return harness::run_command_line(harness::all_commands(), RUNORDER_VERSION,
                                   {argv + 1, argv + argc}, std::cout);
}
