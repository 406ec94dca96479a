#pragma once

#include <cstddef>
#include <cstdint>

#include "core/model/limits.h"

// The largest values that a snapshot may hold: those that runorder.h allows. The library would set
// a job beyond them aside, but the command refuses the file and can name the line.
namespace runorder::harness::most {

constexpr std::int64_t of_bits(int bits) { return (std::int64_t{1} << bits) - 1; }

inline constexpr std::size_t file_bytes = std::size_t{4000} << 20;  // simdjson's limit is 4 GiB
inline constexpr std::size_t jobs = limits::jobs;
inline constexpr std::size_t queues = limits::queues;
inline constexpr std::size_t pools = limits::pools;
inline constexpr std::size_t name_bytes = limits::name_bytes;
inline constexpr std::int64_t time = limits::latest_now;
inline constexpr std::int64_t capacity = limits::capacity;
inline constexpr std::int64_t backfill_depth = limits::backfill_depth;
inline constexpr std::int64_t count = of_bits(limits::count_bits);
inline constexpr std::int64_t mem_kb = of_bits(limits::mem_kb_bits);
inline constexpr std::int64_t walltime = of_bits(limits::walltime_bits);
inline constexpr std::int64_t cput = of_bits(limits::cput_bits);
inline constexpr double charge = limits::charge;
inline constexpr double usage = limits::usage;
inline constexpr double resource = 1e30;

}  // namespace runorder::harness::most
