#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace runorder::test_support {

struct RunOptions {
  std::string input;                     // its stdin
  std::string folder;                    // where it runs; by default, here
  std::vector<std::string> environment;  // NAME=VALUE, added to ours
};

struct Finished {
  int status = 0;  // the exit status, or 128 plus the signal that ended it
  std::string out;
  std::string err;
};

// For `EXPECT_EQ(finished.status, 0) << finished`.
std::ostream& operator<<(std::ostream& stream, const Finished& finished);

// Runs a program, with no shell, to its end.
Finished run_program(const std::vector<std::string>& words, const RunOptions& options = {});
// Runs the built `runorder` command. The test's target must depend on runorder_command.
Finished run_runorder(std::vector<std::string> arguments, const RunOptions& options = {});

}  // namespace runorder::test_support
