#include "hooks/harness/frame/input.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "core/text/ascii.h"

namespace runorder::harness {
namespace {

[[noreturn]] void cannot_read(const std::string& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot read " + input_name(path));
}

void check_size(const std::string& path, std::size_t bytes, std::size_t max_bytes) {
  if (bytes <= max_bytes) return;
  throw std::runtime_error(fmt::format("{}: the file is larger than the limit of {:g} MiB",
                                       input_name(path),
                                       static_cast<double>(max_bytes) / mebibyte));
}

}  // namespace

std::string read_input(const std::string& path, std::size_t max_bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose);
  FILE* file = path == "-" ? stdin : opened.get();
  struct stat status {};
  if (file == nullptr || fstat(fileno(file), &status) != 0) cannot_read(path);
  const auto expected = static_cast<std::size_t>(status.st_size);
  check_size(path, expected, max_bytes);

  std::string text;
  text.reserve(expected + input_padding);
  std::vector<char> block(std::size_t{1} << 16);
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file)) {
    check_size(path, text.size() + count, max_bytes);
    text.append(block.data(), count);
  }
  if (std::ferror(file) != 0) cannot_read(path);

  text.erase(0, text.size() - ascii::without_byte_order_mark(text).size());
  text.reserve(text.size() + input_padding);
  return text;
}

void refuse_nul_bytes(std::string_view text, const std::string& name) {
  if (text.find('\0') == std::string_view::npos) return;
  throw std::runtime_error(
      name + ": it has a NUL byte, as binary and UTF-16 files do; save it as UTF-8 text");
}

}  // namespace runorder::harness
