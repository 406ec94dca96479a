#pragma once

#include <bit>
#include <vector>

#include "core/containers/index_map.h"

namespace runorder {

// An IndexMap for keys that are mostly small: those index an array, and only the rest are hashed.
class DenseIndexMap {
 public:
  // Keys below `dense_limit` count as small until the next call.
  void clear(std::size_t dense_limit) {
    for (const std::uint32_t key : dense_keys_) {
      dense_[key] = IndexMap::absent;
    }
    dense_keys_.clear();
    dense_limit_ = dense_limit;
    sparse_.clear();
  }

  std::uint32_t find(std::uint64_t key) const {
    return key < dense_.size() ? dense_[key] : sparse_.find(key);
  }

  void insert(std::uint64_t key, std::uint32_t index) {
    if (key >= dense_.size() && key < dense_limit_) {
      dense_.resize(std::min(std::bit_ceil(key + 1), dense_limit_), IndexMap::absent);
    }
    if (key < dense_.size()) {
      dense_keys_.push_back(static_cast<std::uint32_t>(key));
      dense_[key] = index;
    } else {
      sparse_.insert(key, index);
    }
  }

 private:
  std::size_t dense_limit_ = 0;
  std::vector<std::uint32_t> dense_;
  std::vector<std::uint32_t> dense_keys_;
  IndexMap sparse_;
};

}  // namespace runorder
