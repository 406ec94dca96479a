#pragma once

#include <stdexcept>

namespace runorder {

// The usage ledger cannot be read or written.
class StateError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace runorder
