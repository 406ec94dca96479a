#include "plugin/ledger/ledger_file.h"

#include <sys/stat.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "plugin/files.h"
#include "plugin/ledger/state_error.h"
#include "plugin/ledger/tables.h"

namespace runorder {
namespace {

[[noreturn]] void report_system_error(const char* action, int error) {
  throw StateError(std::string("cannot ") + action + " it (" +
                   std::generic_category().message(error) +
                   "); check that its folder exists and that this user may write there");
}

// SQLite would create the file as the host's umask says.
void create_for_owner(const std::string& path) try {
  create_if_missing(path, S_IRUSR | S_IWUSR);
} catch (const std::system_error& error) {
  report_system_error("create", error.code().value());
}

void forbid_others_to_write(const std::string& path) {
  constexpr mode_t others = S_IWGRP | S_IWOTH;
  struct stat status {};
  if (::stat(path.c_str(), &status) == 0 && (status.st_mode & others) != 0 &&
      ::chmod(path.c_str(), status.st_mode & ALLPERMS & ~others) != 0) {
    throw StateError("others may write it, and it is not this user's; chown it, and chmod it 600");
  }
}

}  // namespace

LedgerFile::LedgerFile(std::string path, Access access, std::chrono::milliseconds lock_wait)
    : path_(std::move(path)) {
  struct stat status {};
  if (::stat(path_.c_str(), &status) != 0) {
    if (errno != ENOENT) {
      report_system_error("open", errno);
    }
    if (::lstat(path_.c_str(), &status) == 0 && S_ISLNK(status.st_mode)) {
      throw StateError(
          "it is a link to a file that does not exist; restore that file, or name it directly to "
          "have it created");
    }
    was_missing_ = true;
    if (access == Access::read) {
      return;
    }
    create_for_owner(path_);
  } else if (!S_ISREG(status.st_mode)) {
    throw StateError("it is not a plain file; name a file, which is created if it is missing");
  } else if (status.st_size > ledger_bytes_limit) {
    throw StateError("it has " + std::to_string(status.st_size) + " bytes; the limit is " +
                     std::to_string(ledger_bytes_limit));
  }
  database_.emplace(path_, lock_wait);
  begin(access);
  if (access == Access::write) {
    leave_wal_mode();
    forbid_others_to_write(path_);
  }
}

void LedgerFile::begin(Access access) {
  // EXTRA also syncs the folder once the journal is gone, which is the moment of commit.
  database_->execute(access == Access::write ? "PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE"
                                             : "BEGIN; PRAGMA schema_version");
  take_fingerprint(0);
  if (!is_empty()) {
    check_format(*database_);
    fingerprint_.checksum = stored_checksum(*database_);
  }
}

// WAL mode, once someone has set it, stays with the file, and does not work on NFS.
void LedgerFile::leave_wal_mode() {
  if (database_->query_text("PRAGMA journal_mode") != "wal") {
    return;
  }
  read();  // a damaged file must stay as it is
  database_->execute("ROLLBACK");
  if (database_->query_text("PRAGMA journal_mode = DELETE") != "delete") {
    throw StateError("another program keeps it in WAL mode; close that program");
  }
  begin(Access::write);
}

void LedgerFile::take_fingerprint(std::int64_t checksum) {
  struct stat status {};
  if (::stat(path_.c_str(), &status) != 0) {
    report_system_error("find", errno);
  }
  fingerprint_ = {checksum, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                  status.st_mtim.tv_nsec};
}

Contents LedgerFile::read() { return is_empty() ? Contents{} : read_tables(*database_); }

void LedgerFile::commit(const Contents& before, const Contents& after) {
  if (is_empty()) {
    create_tables(*database_);
  }
  const std::int64_t checksum = update_tables(*database_, before, after);
  database_->execute("COMMIT");
  take_fingerprint(checksum);
}

}  // namespace runorder
