#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hooks/pbs/server/record.h"

namespace runorder::harness {

struct SavedOutput {
  std::string_view list;     // the key that holds the records
  std::string_view command;  // what prints it
};

inline constexpr SavedOutput saved_jobs{"Jobs", "qstat -f -t -F json"};
inline constexpr SavedOutput saved_queues{"Queue", "qstat -Qf -F json"};
inline constexpr SavedOutput saved_nodes{"nodes", "pbsnodes -av -F json"};
inline constexpr SavedOutput saved_server{"Server", "qstat -Bf -F json"};

// Visits the records in a PBS command's JSON, and returns the time at which it was printed. Throws,
// naming the file, if it is anything else.
std::optional<std::int64_t> read_saved_records(const std::string& path, const SavedOutput& output,
                                               const pbs::RecordVisitor& visit);

}  // namespace runorder::harness
