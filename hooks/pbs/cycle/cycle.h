#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>

#include "hooks/pbs/cycle/log.h"
#include "hooks/pbs/server/connection.h"

namespace runorder::pbs {

inline constexpr const char* ledger_name = "usage.db";  // unless the configuration names another
inline constexpr const char* memory_name = "memory";

struct CycleSettings {
  std::string config;
  std::string plugin;                   // empty: the one beside the program
  std::filesystem::path folder;         // for the ledger and the memory
  std::array<bool, 2> pbs_is_strict{};  // by RUNORDER_PRIME and RUNORDER_NON_PRIME
  bool trust_accounts = false;
  std::size_t window = 128;
  // Jobs not rewritten by then are left to the next cycle.
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
};

// Reads the server, asks the library and rewrites jobs. Returns whether hold-backs are to be in
// force in the cycle that PBS runs next. Throws if the order could not be published.
bool run_cycle(Connection& connection, const CycleSettings& settings, std::int64_t now,
               const Log& log);

// Undoes all that would slow a job down while we are not at work. Returns the number of arrays.
std::size_t restore_array_limits(Connection& connection, const Log& log);

}  // namespace runorder::pbs
