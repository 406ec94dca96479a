#pragma once

#include <cstddef>
#include <new>

namespace runorder::config {

// Throws std::bad_alloc unless this much can be had now. It goes before a call into a library that
// would crash, exit or remember the failure if memory ran out.
inline void require_memory(std::size_t bytes) {
  void* volatile block = ::operator new(bytes);  // volatile, or the compiler drops the pair
  ::operator delete(block);
}

}  // namespace runorder::config
