#include "hooks/pbs/cycle/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace runorder::pbs {

FileDescriptor::FileDescriptor(const std::filesystem::path& path, int flags)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (descriptor_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open " + path.string());
  }
}

FileDescriptor::~FileDescriptor() { close(descriptor_); }

void replace_file(const std::filesystem::path& path, std::string_view content,
                  std::filesystem::perms permissions) {
  const std::filesystem::path target = std::filesystem::weakly_canonical(path);
  const std::filesystem::path draft = target.string() + ".new";
  const auto check = [&](bool succeeded) {
    if (succeeded) return;
    throw std::system_error(errno, std::generic_category(), "cannot write " + draft.string());
  };
  const FileDescriptor file(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  while (!content.empty()) {
    const ssize_t written = write(file.get(), content.data(), content.size());
    check(written > 0);
    content.remove_prefix(static_cast<std::size_t>(written));
  }
  struct stat former {};
  if (geteuid() == 0 && stat(target.c_str(), &former) == 0) {
    check(fchown(file.get(), former.st_uid, former.st_gid) == 0);
  }
  check(fchmod(file.get(), static_cast<mode_t>(permissions)) == 0);
  check(fsync(file.get()) == 0);
  std::filesystem::rename(draft, target);
}

}  // namespace runorder::pbs
