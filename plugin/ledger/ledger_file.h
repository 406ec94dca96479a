#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "plugin/ledger/contents.h"
#include "plugin/ledger/database.h"

namespace runorder {

inline constexpr std::int64_t ledger_bytes_limit = std::int64_t{4} << 30;

// Differs whenever someone has written to a ledger, be it behind SQLite's back.
struct Fingerprint {
  std::int64_t checksum = 0;
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t modified_seconds = 0;
  std::int64_t modified_nanoseconds = 0;

  bool operator==(const Fingerprint&) const = default;
};

enum class Access : std::uint8_t { read, write };

// One transaction on the ledger. Nothing is held between two, so the file may be moved or replaced
// and the host may fork. Failures throw StateError and leave the file as it was.
class LedgerFile {
 public:
  // Creates a missing file for writing; for reading, it counts as empty.
  LedgerFile(std::string path, Access access, std::chrono::milliseconds lock_wait);

  bool was_missing() const { return was_missing_; }
  bool is_empty() const { return fingerprint_.size == 0; }
  const Fingerprint& fingerprint() const { return fingerprint_; }

  Contents read();
  // `before` is what the file holds. Ends the transaction, durably.
  void commit(const Contents& before, const Contents& after);

 private:
  void begin(Access access);
  void leave_wal_mode();
  void take_fingerprint(std::int64_t checksum);

  std::string path_;
  std::optional<Database> database_;
  Fingerprint fingerprint_;
  bool was_missing_ = false;
};

}  // namespace runorder
