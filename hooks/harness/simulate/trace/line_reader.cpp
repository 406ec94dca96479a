#include "hooks/harness/simulate/trace/line_reader.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <stdexcept>
#include <system_error>

#include "core/text/ascii.h"
#include "hooks/harness/frame/input.h"

namespace runorder::harness::simulate {

LineReader::LineReader(const std::string& path)
    : name_(input_name(path)),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose) {
  if (!file_) {
    throw std::runtime_error(name_ + ": cannot be read: " + std::generic_category().message(errno));
  }
  advance();
}

void LineReader::advance() {
  line_ = {};
  while (line_.empty()) {
    ++number_;
    std::size_t end = buffer_.find('\n', unread_);
    while (end == std::string::npos) {
      const std::size_t searched = buffer_.size() - unread_;
      if (searched > longest_line_bytes) {
        fail("the line is longer than 16 MiB, so this is no job log");
      }
      if (read_more()) {
        end = buffer_.find('\n', searched);
      } else if (buffer_.empty()) {
        return;
      } else {
        end = buffer_.size();
      }
    }
    line_ = std::string_view(buffer_).substr(unread_, end - unread_);
    unread_ = std::min(end + 1, buffer_.size());
    // On any line, since logs are often joined with cat.
    line_ = ascii::trim(ascii::without_byte_order_mark(line_));
  }
}

bool LineReader::read_more() {
  constexpr unsigned chunk_bytes = 1U << 16U;
  buffer_.erase(0, unread_);
  unread_ = 0;
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + chunk_bytes);
  const int count = gzread(file_.get(), &buffer_[kept], chunk_bytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) {
    throw std::runtime_error(name_ + ": cannot be read: " + std::generic_category().message(errno));
  }
  if (status != Z_OK) {
    throw std::runtime_error(name_ + ": the gzip data is cut short or damaged; copy it again");
  }
  buffer_.resize(kept + static_cast<std::size_t>(count));
  return count > 0;
}

void LineReader::fail(const std::string& message) const {
  throw std::runtime_error(name_ + ":" + std::to_string(number_) + ": " + message);
}

}  // namespace runorder::harness::simulate
