#pragma once

#include <cstdint>
#include <string_view>

namespace runorder::host {

// runorder_job::id for a job known by a text: its 64-bit FNV-1a hash. Ledgers store these keys, so
// the function must never change.
constexpr std::uint64_t job_key(std::string_view id) {
  std::uint64_t key = 0xcbf29ce484222325;
  for (const char byte : id) key = (key ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return key;
}

}  // namespace runorder::host
