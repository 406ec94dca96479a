#pragma once

#include <span>
#include <string_view>

namespace runorder::fuzz {

// It takes any bytes. Refusing them is fine; a crash, a hang or an exception that gets out is not.
// Its first inputs are in seeds/NAME/.
struct Target {
  std::string_view name;
  void (*run)(std::string_view bytes);
};

std::span<const Target> all_targets();

// Reads the bytes as a series of calls.
void call_abi(std::string_view bytes);

// The first part of the bytes names the kind of text.
void read_slurm_text(std::string_view bytes);
void read_pbs_text(std::string_view bytes);

// Throws std::logic_error unless it holds.
void require(bool holds, const char* promise);

}  // namespace runorder::fuzz
