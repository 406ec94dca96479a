#include "tests/support/allocations.h"

#include <malloc.h>

#include <cstdlib>
#include <limits>
#include <new>

namespace runorder::test_support::allocations {
namespace {

constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

std::int64_t attempts = 0;
std::int64_t bytes = 0;
std::int64_t first_failure = never;
std::int64_t last_failure = never;

void* allocate(std::size_t size) noexcept {
  ++attempts;
  void* memory =
      attempts >= first_failure && attempts <= last_failure ? nullptr : std::malloc(size);
  bytes += static_cast<std::int64_t>(::malloc_usable_size(memory));
  return memory;
}

void* allocate_or_throw(std::size_t size) {
  void* memory = allocate(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void release(void* memory) noexcept {
  bytes -= static_cast<std::int64_t>(::malloc_usable_size(memory));
  std::free(memory);
}

}  // namespace

std::int64_t made() { return attempts; }
std::int64_t live_bytes() { return bytes; }

void fail_after(std::int64_t count, Shortage shortage) {
  first_failure = attempts + count + 1;
  last_failure = shortage == Shortage::once ? first_failure : never;
}

bool stop_failing() {
  const bool failed = attempts >= first_failure;
  first_failure = never;
  return failed;
}

}  // namespace runorder::test_support::allocations

namespace heap = runorder::test_support::allocations;

#pragma GCC visibility push(default)
void* operator new(std::size_t size) { return heap::allocate_or_throw(size); }
void* operator new[](std::size_t size) { return heap::allocate_or_throw(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  return heap::allocate(size);
}
void operator delete(void* memory) noexcept { heap::release(memory); }
void operator delete[](void* memory) noexcept { heap::release(memory); }
void operator delete(void* memory, std::size_t) noexcept { heap::release(memory); }
void operator delete[](void* memory, std::size_t) noexcept { heap::release(memory); }
#pragma GCC visibility pop
