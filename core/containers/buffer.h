#pragma once

#include <cstddef>
#include <memory>

namespace runorder {

// Room for one value per job, kept between cycles. Unlike a vector it neither zeroes nor copies,
// and it grows with little slack, so that pages which a cycle does not write are never touched.
template <typename T>
class Buffer {
 public:
  // The contents are unspecified afterwards.
  T* make_room(std::size_t count) {
    if (count > capacity_) {
      constexpr std::size_t slack_divisor = 16;
      const std::size_t capacity = count + count / slack_divisor + slack_divisor;
      values_.reset();
      capacity_ = 0;
      values_ = std::make_unique_for_overwrite<T[]>(capacity);  // NOLINT(*-avoid-c-arrays)
      capacity_ = capacity;
    }
    return values_.get();
  }

  T* data() const { return values_.get(); }
  T& operator[](std::size_t index) const { return values_[index]; }

 private:
  std::unique_ptr<T[]> values_;  // NOLINT(*-avoid-c-arrays)
  std::size_t capacity_ = 0;
};

}  // namespace runorder
