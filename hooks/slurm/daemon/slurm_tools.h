#pragma once

// Slurm's lists, memory, locks and log, in a form that is safe from C++.

#include <runorder.h>

#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hooks/slurm/daemon/slurm_api.h"

namespace runorder::slurm {

// Zeroed memory that Slurm may free.
template <typename Item>
Item* allocate(std::size_t count = 1) {
  return static_cast<Item*>(xcalloc(count, sizeof(Item)));
}

template <typename Item>
void release(Item*& memory) {
  xfree_ptr(memory);
  memory = nullptr;
}

inline std::string_view view_of(const char* text) { return text == nullptr ? "" : text; }

// An empty text becomes null.
inline void replace_text(char*& field, std::string_view text) {
  char* copy = text.empty() ? nullptr : allocate<char>(text.size() + 1);
  if (copy != nullptr) text.copy(copy, text.size());
  release(field);
  field = copy;
}

// Takes over a text that Slurm allocated.
inline std::string take_text(char* text) {
  std::string copy(view_of(text));
  release(text);
  return copy;
}

struct BitmapDeleter {
  void operator()(bitstr_t* bitmap) const { FREE_NULL_BITMAP(bitmap); }
};
using Bitmap = std::unique_ptr<bitstr_t, BitmapDeleter>;

// A null list is empty. The visitor must not touch the list, which is locked meanwhile.
template <typename Item, typename Visitor>
void for_each(SlurmList* list, Visitor visit) {
  if (list == nullptr) return;
  struct Walk {
    Visitor& visit;
    std::exception_ptr failure;
  } walk{visit, nullptr};
  // An exception must not unwind through Slurm's frames, which would leave the list locked.
  const auto step = [](void* item, void* context) {
    auto& self = *static_cast<Walk*>(context);
    try {
      self.visit(*static_cast<Item*>(item));
      return 0;
    } catch (...) {
      self.failure = std::current_exception();
      return -1;
    }
  };
  list_for_each_ro(list, step, &walk);
  if (walk.failure) std::rethrow_exception(walk.failure);
}

template <typename Visitor>
void for_each_partition_of(const job_record_t& job, Visitor visit) {
  if (job.part_ptr_list != nullptr) {
    for_each<part_record_t>(job.part_ptr_list, visit);
  } else if (job.part_ptr != nullptr) {
    visit(*job.part_ptr);
  }
}

inline bool enforces_associations() {
  return (accounting_enforce & ACCOUNTING_ENFORCE_ASSOCS) != 0;
}

// slurmctld's locks: on jobs as asked, and for reading on the rest. They must not be nested.
class ControllerLock {
 public:
  explicit ControllerLock(lock_level_t jobs)
      : levels_{.conf = READ_LOCK, .job = jobs, .node = READ_LOCK, .part = READ_LOCK} {
    lock_slurmctld(levels_);
  }
  ControllerLock(const ControllerLock&) = delete;
  ControllerLock& operator=(const ControllerLock&) = delete;
  ~ControllerLock() { unlock_slurmctld(levels_); }

 private:
  slurmctld_lock_t levels_;
};

// On associations and QOS. Take it after a ControllerLock, never before.
class AccountingReadLock {
 public:
  AccountingReadLock() { assoc_mgr_lock(&levels_); }
  AccountingReadLock(const AccountingReadLock&) = delete;
  AccountingReadLock& operator=(const AccountingReadLock&) = delete;
  ~AccountingReadLock() { assoc_mgr_unlock(&levels_); }

 private:
  assoc_mgr_lock_t levels_{.assoc = READ_LOCK, .qos = READ_LOCK};
};

// `level` is a RUNORDER_LOG_*.
inline void log_line(int level, std::string_view text) noexcept {
  const auto length = static_cast<int>(text.size());
  if (level >= RUNORDER_LOG_WARNING) {
    error("runorder: %.*s", length, text.data());
  } else {
    log_var(level == RUNORDER_LOG_INFO ? LOG_LEVEL_INFO : LOG_LEVEL_DEBUG, "runorder: %.*s", length,
            text.data());
  }
}

// Runs the action, and logs an exception instead of letting it take slurmctld down.
template <typename Action>
bool guarded(const char* what, Action action) noexcept {
  try {
    action();
    return true;
  } catch (const std::exception& failure) {
    error("runorder: cannot %s: %s", what, failure.what());
    return false;
  }
}

}  // namespace runorder::slurm
