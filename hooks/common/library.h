#pragma once

#include <runorder.h>

#include <memory>
#include <string>

namespace runorder::host {

// librunorder, loaded with dlopen. Copies share it, and the last one unloads it.
class Library {
 public:
  // With no path, looks near the program or module that this code is linked into, so that a build
  // tree and a moved prefix each use their own, and then asks the system's loader. Throws Error.
  explicit Library(const std::string& path = {});

  const runorder_api& api() const { return *api_; }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::shared_ptr<void> handle_;
  const runorder_api* api_ = nullptr;
};

}  // namespace runorder::host
