#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ostream>
#include <system_error>

#include "tests/support/files.h"

namespace runorder::test_support {

std::ostream& operator<<(std::ostream& stream, const Finished& finished) {
  return stream << "exit status " << finished.status << "\n--- stdout\n"
                << finished.out << "--- stderr\n"
                << finished.err;
}

Finished run_program(const std::vector<std::string>& words, const RunOptions& options) {
  std::vector<std::string> line = {"env", "-C", options.folder.empty() ? "." : options.folder};
  line.insert(line.end(), options.environment.begin(), options.environment.end());
  line.insert(line.end(), words.begin(), words.end());
  std::vector<char*> argv;
  argv.reserve(line.size() + 1);
  for (std::string& word : line) argv.push_back(word.data());
  argv.push_back(nullptr);

  const TempFolder streams;
  const std::string in = streams.write("in", options.input);
  const std::string out = streams.write("out", "");
  const std::string err = streams.write("err", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run env");

  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
          read_file(err)};
}

Finished run_runorder(std::vector<std::string> arguments, const RunOptions& options) {
  arguments.insert(arguments.begin(), build_path("bin/runorder"));
  return run_program(arguments, options);
}

}  // namespace runorder::test_support
