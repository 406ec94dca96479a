#pragma once

#include <runorder.h>

#include <cstring>
#include <string_view>
#include <vector>

#include "plugin/instance.h"

// Checks what a host passes, and gives it C++ types. Each throws InputError.
namespace runorder::abi {

[[noreturn]] void refuse_null(const char* name);

template <typename Pointer>
Pointer not_null(Pointer pointer, const char* name) {
  if (pointer == nullptr) {
    refuse_null(name);
  }
  return pointer;
}

// A struct that leads with its size must be at least as long as ours. A newer host's is longer, and
// its tail is left alone.
void check_struct(const void* pointer, std::size_t size, std::size_t alignment, const char* name);

template <typename Struct>
Struct& sized(Struct* pointer, const char* name) {
  check_struct(pointer, sizeof(Struct), alignof(Struct), name);
  return *pointer;
}

// C lets an enum hold any number, and C++ does not let us read it as the enum then.
template <typename Enum>
std::uint32_t number_in(const Enum& value) {
  std::uint32_t number = 0;
  static_assert(sizeof number == sizeof value);
  std::memcpy(&number, &value, sizeof number);
  return number;
}

Options to_options(const runorder_options* options);
CycleInput to_cycle(const runorder_cycle* cycle, const Names& names);
Mode to_mode(std::uint32_t mode, Mode last_allowed);
Outcome to_outcome(std::uint32_t outcome);
Time to_time(std::int64_t now);
std::string_view to_name(const char* text, std::size_t length);
std::vector<UsageChange> to_usage_changes(const runorder_usage_change* changes, std::uint32_t count,
                                          std::uint32_t change_size);

}  // namespace runorder::abi
