#pragma once

#include <cstdint>
#include <filesystem>
#include <set>

#include "hooks/pbs/cluster/history.h"
#include "hooks/pbs/cycle/offers.h"

namespace runorder::pbs {

// What one cycle leaves for the next, since each is a new process. The usage is in the ledger, so
// losing this costs little.
struct Memory {
  HistoryMark history;
  Offers offers;
  std::set<std::size_t> warnings;  // hashes of those that need not be logged again
};

// What is missing or damaged is as after a first start.
Memory load_memory(const std::filesystem::path& path, std::int64_t now);
void save_memory(const std::filesystem::path& path, const Memory& memory);

}  // namespace runorder::pbs
