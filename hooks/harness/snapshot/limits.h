#pragma once

#include <cstddef>
#include <cstdint>

// The largest values that a snapshot may hold: those that runorder.h allows. The library would set
// a job beyond them aside, but the command refuses the file and can name the line.
namespace runorder::harness::most {

constexpr std::int64_t of_bits(int bits) { return (std::int64_t{1} << bits) - 1; }

inline constexpr std::size_t file_bytes = std::size_t{4000} << 20;  // simdjson's limit is 4 GiB
inline constexpr std::size_t jobs = 16'000'000;
inline constexpr std::size_t queues = 10'000;
inline constexpr std::size_t pools = 10'000;
inline constexpr std::size_t name_bytes = 1024;
inline constexpr std::int64_t time = 253'402'300'799;  // the end of the year 9999
inline constexpr std::int64_t capacity = std::int64_t{1} << 60;
inline constexpr std::int64_t backfill_depth = 10'000;
inline constexpr std::int64_t count = of_bits(27);
inline constexpr std::int64_t mem_kb = of_bits(44);
inline constexpr std::int64_t walltime = of_bits(32);
inline constexpr std::int64_t cput = of_bits(42);
inline constexpr double charge = 1e15;
inline constexpr double usage = 1e30;
inline constexpr double resource = 1e30;

}  // namespace runorder::harness::most
