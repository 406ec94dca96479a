#pragma once

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <string_view>

// Each throws std::system_error. None keeps a file open, so files can be rotated or removed.
namespace runorder {

// What root creates goes to the folder's owner: that is whom the scheduler runs as, and an
// administrator's command must not lock it out.
void create_if_missing(const std::string& path, mode_t mode);
// Readers see the old text or the new, never a part.
void replace_file(const std::string& path, std::string_view text);
void append_to_file(const std::string& path, std::string_view text);
// Up to `bytes` from the file's end; nothing if it cannot be read.
std::string tail_of_file(const std::string& path, std::size_t bytes);

}  // namespace runorder
