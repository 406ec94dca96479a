#pragma once

#include <cstdint>

// This program's operator new, which the library uses too. For one thread only.
namespace runorder::test_support::allocations {

std::int64_t made();
std::int64_t live_bytes();

enum class Shortage : std::uint8_t { once, lasting };

// The allocation after the next `count` throws std::bad_alloc, and if it is lasting all later ones.
void fail_after(std::int64_t count, Shortage shortage);
// Returns whether one failed.
bool stop_failing();

}  // namespace runorder::test_support::allocations
