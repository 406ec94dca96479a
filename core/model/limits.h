#pragma once

#include <cstddef>
#include <cstdint>

// Every stated limit of the core. docs/operations.md lists them for users.
namespace runorder::limits {

inline constexpr std::size_t jobs = 16'000'000;
inline constexpr std::size_t queues = 10'000;
inline constexpr std::size_t pools = 10'000;
inline constexpr std::size_t names = 4'000'000;
inline constexpr std::size_t name_bytes = 1024;
inline constexpr std::size_t policies = 1'000;
inline constexpr std::size_t listed_shares = 1'000'000;
inline constexpr std::size_t tree_depth = 64;
inline constexpr std::size_t sort_keys = 20;
inline constexpr std::size_t site_resources = 256;
inline constexpr std::size_t formula_nesting = 100;
inline constexpr int backfill_depth = 10'000;

// A job's values lie below these powers of two, which lets sort keys be packed without measuring.
inline constexpr int time_bits = 42;
inline constexpr int walltime_bits = 32;
inline constexpr int cput_bits = 42;
inline constexpr int mem_kb_bits = 44;
inline constexpr int count_bits = 27;
inline constexpr int submit_rank_bits = 20;
inline constexpr double charge = 1e15;
inline constexpr double usage = 1e30;

inline constexpr std::int64_t capacity = std::int64_t{1} << 60;
inline constexpr std::int64_t latest_now = 253'402'300'799;  // the end of the year 9999

}  // namespace runorder::limits
