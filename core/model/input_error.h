#pragma once

#include <stdexcept>

namespace runorder {

// The host passed something that cannot be used, or called out of order.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace runorder
