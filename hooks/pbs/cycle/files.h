#pragma once

#include <filesystem>
#include <string_view>

namespace runorder::pbs {

// Readers see the old content or the new, even after a crash. An existing file keeps its owner, and
// a symbolic link stays one. Throws std::system_error.
void replace_file(const std::filesystem::path& path, std::string_view content,
                  std::filesystem::perms permissions);

class FileDescriptor {
 public:
  // Throws std::system_error.
  FileDescriptor(const std::filesystem::path& path, int flags);
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor();

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace runorder::pbs
