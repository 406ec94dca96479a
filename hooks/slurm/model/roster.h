#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

namespace runorder::slurm {

// The ids of Slurm's job records. Following Slurm's linked list means waiting for memory at every
// link, whereas records that are looked up by id can be fetched many at a time.
class Roster {
 public:
  static constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();
  struct Entry {
    std::uint32_t id = 0;
    std::uint32_t place = nowhere;  // among the waiting jobs of the last image
    const void* address = nullptr;  // where the record was last seen; null once it is gone
  };
  using Find = std::function<const void*(std::uint32_t id)>;

  // By id.
  std::span<Entry> entries() { return entries_; }

  // Slurm counts ids up, so this tries those after the newest. It misses a job with any other id,
  // as when the count wraps: the caller must notice that, and call replace().
  void add_newcomers(const Find& find);
  void replace(std::vector<Entry> all);
  void drop_gone();

  void forget_place(std::uint32_t id);
  void forget_places();
  // Each call forgets the places of another of this many parts of the jobs.
  static constexpr std::uint32_t slices = 32;
  void forget_next_slice();

 private:
  std::vector<Entry> entries_;
  std::uint32_t newest_ = 0;
  std::uint32_t slice_ = 0;
};

}  // namespace runorder::slurm
