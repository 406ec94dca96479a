#include "plugin/ledger/ledger.h"

#include <algorithm>
#include <utility>

#include "core/model/input_error.h"
#include "plugin/ledger/merge.h"
#include "plugin/ledger/state_error.h"

namespace runorder {

Ledger::Ledger(std::string path, std::chrono::milliseconds lock_wait)
    : path_(std::move(path)), lock_wait_(lock_wait) {}

LedgerFound Ledger::synchronise(Engine& engine, Names& names, Access access) try {
  LedgerFile file(path_, access, lock_wait_);
  const LedgerFound found = file.was_missing() ? LedgerFound::nothing
                            : file.is_empty()  ? LedgerFound::empty_file
                                               : LedgerFound::usage;
  if (file.fingerprint() != fingerprint_) {
    take_up(file, engine, names);
  }
  if (access == Access::write) {
    Contents ours{engine.state(), our_edits(stored_.edits)};
    EditCounts edits = ours.edits;
    // Should the commit fail halfway, only reading the file tells what it holds.
    fingerprint_.reset();
    file.commit(stored_, ours);
    fingerprint_ = file.fingerprint();
    stored_ = std::move(ours);
    edits_ = std::move(edits);
    edited_.clear();
  }
  return found;
} catch (const StateError& error) {
  throw StateError("usage ledger " + path_ + ": " + error.what());
}

EditCounts Ledger::our_edits(const EditCounts& in_file) const {
  EditCounts edits = edits_;
  for (const ShareKey& share : edited_) {
    const auto theirs = in_file.find(share);
    std::int64_t& count = edits[share];
    count = std::max(count, theirs == in_file.end() ? 0 : theirs->second) + 1;
  }
  return edits;
}

Contents Ledger::joined_with(const Contents& theirs, const SavedState& base, const Engine& engine,
                             Names& names) const {
  if (blind_start_) {
    return merge(theirs.state, {blind_start_->catch_up(theirs.state, engine, names), theirs.edits},
                 theirs, engine.config());
  }
  // A new engine has only its configuration's initial_usage, which must not replace real usage.
  if (is_awaited_) {
    return theirs;
  }
  return merge(base, {engine.state(), our_edits(theirs.edits)}, theirs, engine.config());
}

void Ledger::take_up(LedgerFile& file, Engine& engine, Names& names) try {
  const SavedState nothing;  // all that an emptied file has in common with us
  Contents theirs = file.read();
  Contents merged = joined_with(theirs, file.is_empty() ? nothing : stored_.state, engine, names);
  engine.restore(merged.state);
  edits_ = std::move(merged.edits);
  stored_ = std::move(theirs);
  fingerprint_ = file.fingerprint();
  is_awaited_ = false;
  blind_start_.reset();
} catch (const InputError& error) {
  report_damage(error.what());
}

}  // namespace runorder
