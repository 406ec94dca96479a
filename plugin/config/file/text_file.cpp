#include "plugin/config/file/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "plugin/config/config_error.h"
#include "plugin/config/reader_limits.h"
#include "plugin/descriptor.h"

namespace runorder::config {
namespace {

[[noreturn]] void fail_with_errno(const std::string& subject) {
  const int code = errno;
  throw ConfigError(subject + " cannot be read: " + std::generic_category().message(code) +
                    "; check its path and permissions");
}

}  // namespace

void check_size(std::size_t bytes, std::size_t most_bytes, const std::string& subject) {
  if (bytes > most_bytes) {
    throw ConfigError(subject + " is larger than the limit of " +
                      std::to_string(most_bytes / limits::mebibyte) +
                      " MiB; check that it is the right one");
  }
}

std::string read_text_file(const std::string& path, std::size_t most_bytes,
                           const std::string& subject) {
  // Looked at before it is opened, since merely opening a device can have an effect.
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) {
    fail_with_errno(subject);
  }
  if (!S_ISREG(status.st_mode)) {
    throw ConfigError(subject + " is " +
                      (S_ISDIR(status.st_mode) ? "a directory" : "a pipe, socket or device") +
                      "; name a regular file");
  }
  check_size(status.st_size, most_bytes, subject);
  // O_NONBLOCK, in case a pipe has taken the file's place since.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!file.is_open()) {
    fail_with_errno(subject);
  }
  std::string text;
  text.reserve(status.st_size);
  std::string block(std::size_t{1} << 16, '\0');
  for (ssize_t count = 0; (count = ::read(file.number(), block.data(), block.size())) != 0;) {
    if (count > 0) {
      check_size(text.size() + count, most_bytes, subject);
      text.append(block, 0, count);
    } else if (errno != EINTR) {
      fail_with_errno(subject);
    }
  }
  return text;
}

}  // namespace runorder::config
