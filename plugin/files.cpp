#include "plugin/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <tuple>

#include "plugin/descriptor.h"

namespace runorder {
namespace {

bool write_all(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(file.number(), text.data(), text.size());
    if (written < 0 && errno != EINTR) {
      return false;
    }
    text.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  return true;
}

[[noreturn]] void cannot_write(const std::string& path, int error) {
  throw std::system_error(error, std::generic_category(), "cannot write " + path);
}

}  // namespace

void create_if_missing(const std::string& path, mode_t mode) {
  const std::string folder_path = std::filesystem::path(path).parent_path().string();
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file.is_open() && errno != EEXIST) {
    cannot_write(path, errno);
  }
  struct stat folder {};
  if (file.is_open() && ::geteuid() == 0 && ::stat(folder_path.c_str(), &folder) == 0) {
    // If the file system refuses, the file is still good for root.
    std::ignore = ::fchown(file.number(), folder.st_uid, folder.st_gid);
  }
}

void replace_file(const std::string& path, std::string_view text) {
  // Renaming over a device, such as /dev/null, would destroy it.
  struct stat status {};
  if (::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    cannot_write(path + ", which is not a plain file", EINVAL);
  }
  std::string draft = path + ".XXXXXX";
  const Descriptor file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file.is_open()) {
    cannot_write(path, errno);
  }
  if (!write_all(file, text) || ::fchmod(file.number(), 0644) != 0 ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    const int error = errno;
    ::unlink(draft.c_str());
    cannot_write(path, error);
  }
}

void append_to_file(const std::string& path, std::string_view text) {
  create_if_missing(path, 0640);
  constexpr int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
  const Descriptor file(::open(path.c_str(), flags));
  if (!file.is_open() || !write_all(file, text)) {
    cannot_write(path, errno);
  }
}

std::string tail_of_file(const std::string& path, std::size_t bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat status {};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) {
    return {};
  }
  std::string text(std::min(bytes, static_cast<std::size_t>(status.st_size)), '\0');
  const ssize_t length = ::pread(file.number(), text.data(), text.size(),
                                 status.st_size - static_cast<off_t>(text.size()));
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(length, 0)));
  return text;
}

}  // namespace runorder
