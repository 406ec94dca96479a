#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "hooks/harness/snapshot/snapshot.h"

namespace runorder::harness {

struct RepeatedJob {
  std::size_t position = 0;  // in the file's list, which has no alternative rows
  std::string_view id;
};

// The first job with the id of an earlier one. A requeued job's finished runs may share its id, as
// long as they differ in their start.
std::optional<RepeatedJob> find_repeated_job(const Snapshot& snapshot);

}  // namespace runorder::harness
