#include "hooks/harness/frame/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace runorder::harness {
namespace {

// A file in memory. Unlike a pipe, it cannot fill up while we wait.
class Capture {
 public:
  Capture() : handle_(memfd_create("output", MFD_CLOEXEC)) {
    if (handle_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { close(handle_); }

  int handle() const { return handle_; }

  std::string text() const {
    std::string text(lseek(handle_, 0, SEEK_END), '\0');
    if (pread(handle_, text.data(), text.size(), 0) != std::ssize(text)) {
      throw std::runtime_error("cannot read a program's output");
    }
    return text;
  }

 private:
  int handle_;
};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::string output_of(std::vector<std::string> words, std::vector<std::string> environment) {
  const std::vector<char*> arguments = pointers_to(words);
  const std::vector<char*> variables = pointers_to(environment);
  const Capture out;
  const Capture err;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out.handle(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.handle(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(),
                                 environment.empty() ? environ : variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);

  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) {
    std::string message = err.text();
    message.erase(message.find_last_not_of('\n') + 1);
    throw std::runtime_error(words[0] + " failed: " + message);
  }
  return out.text();
}

}  // namespace runorder::harness
