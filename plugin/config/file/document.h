#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "plugin/config/file/value.h"

namespace libconfig {
class Config;
}

namespace runorder::config {

// A file's settings as libconfig holds them.
class Document {
 public:
  Document(std::string_view text, std::string path);  // throws ConfigError
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document();

  Value root() const;

 private:
  std::string path_;
  std::unique_ptr<libconfig::Config> settings_;
};

}  // namespace runorder::config
