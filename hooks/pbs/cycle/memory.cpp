#include "hooks/pbs/cycle/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "hooks/pbs/cycle/files.h"

namespace runorder::pbs {

Memory load_memory(const std::filesystem::path& path, std::int64_t now) {
  constexpr std::int64_t first_look_back_seconds = 3600;
  Memory memory{.history = {.time = now - first_look_back_seconds}};
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string kind;
    std::string id;
    words >> kind;
    if (std::int64_t time = 0; kind == "history" && words >> time) {
      memory.history.time = std::clamp<std::int64_t>(time, 0, now);
    } else if (std::size_t hash = 0; kind == "warning" && words >> hash) {
      memory.warnings.insert(hash);
    } else if (std::string indices; kind == "array" && words >> id >> indices) {
      memory.history.open_indices[id] = indices;
    } else if (Offer offer; kind == "offer" &&
                            words >> id >> offer.count >> offer.time >> offer.queued_subjobs) {
      memory.offers[id] = offer;
    }
  }
  return memory;
}

void save_memory(const std::filesystem::path& path, const Memory& memory) {
  std::string text = fmt::format("history {}\n", memory.history.time);
  for (const auto& [id, indices] : memory.history.open_indices) {
    text += fmt::format("array {} {}\n", id, indices);
  }
  for (const auto& [id, offer] : memory.offers) {
    text += fmt::format("offer {} {} {} {}\n", id, offer.count, offer.time, offer.queued_subjobs);
  }
  for (const std::size_t hash : memory.warnings) text += fmt::format("warning {}\n", hash);
  using std::filesystem::perms;
  replace_file(path, text, perms::owner_read | perms::owner_write);
}

}  // namespace runorder::pbs
