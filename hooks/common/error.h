#pragma once

#include <runorder.h>

#include <stdexcept>
#include <string>

namespace runorder::host {

// A failure to load the library, or of a call into it.
class Error : public std::runtime_error {
 public:
  Error(runorder_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  runorder_status status() const { return status_; }

 private:
  runorder_status status_;
};

}  // namespace runorder::host
