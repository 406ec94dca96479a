#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>

#include "core/engine.h"
#include "plugin/ledger/blind_start.h"
#include "plugin/ledger/ledger_file.h"

namespace runorder {

enum class LedgerFound : std::uint8_t { nothing, empty_file, usage };

// Keeps an engine's state and a ledger file in step. Failures throw StateError; the engine then
// keeps all its usage, and the next call tries again.
class Ledger {
 public:
  Ledger(std::string path, std::chrono::milliseconds lock_wait);

  const std::string& path() const { return path_; }

  // Gives the engine what others have written, and with Access::write stores the result.
  LedgerFound synchronise(Engine& engine, Names& names, Access access);

  // Gives a new engine its state. Should that fail, the stored usage is added once it can be read.
  LedgerFound load(Engine& engine, Names& names) {
    is_awaited_ = true;
    return synchronise(engine, names, Access::read);
  }
  void note_cycle(const CycleInput& input, const Engine& engine) {
    if (is_awaited_ && !blind_start_) {
      blind_start_.emplace(input, engine.state());
    }
  }
  // These shares were set by an administrator, so their values override the file's.
  void note_edits(std::set<ShareKey>& shares) noexcept { edited_.merge(shares); }

 private:
  void take_up(LedgerFile& file, Engine& engine, Names& names);
  Contents joined_with(const Contents& theirs, const SavedState& base, const Engine& engine,
                       Names& names) const;
  EditCounts our_edits(const EditCounts& in_file) const;

  std::string path_;
  std::chrono::milliseconds lock_wait_;
  bool is_awaited_ = false;
  Contents stored_;  // what the file held when it had this fingerprint
  std::optional<Fingerprint> fingerprint_;
  EditCounts edits_;           // the changes that the engine's state reflects ...
  std::set<ShareKey> edited_;  // ... besides our own, until they are saved
  std::optional<BlindStart> blind_start_;
};

}  // namespace runorder
