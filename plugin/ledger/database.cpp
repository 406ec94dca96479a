#include "plugin/ledger/database.h"

#include <sqlite3.h>

#include <algorithm>
#include <climits>
#include <new>
#include <system_error>

#include "plugin/ledger/state_error.h"

namespace runorder {

void report_damage(std::string_view detail) {
  throw StateError("it is damaged or is not a usage ledger (" + std::string(detail) +
                   "), and was left as it is; restore a backup, or move it away to start afresh");
}

Database::Database(const std::string& path, std::chrono::milliseconds lock_wait)
    : connection_(nullptr, sqlite3_close) {
  // Even a reader asks for write access, to roll back the journal of a writer that was killed.
  // SQLite settles for reading if the file allows no more.
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &connection, SQLITE_OPEN_READWRITE, nullptr);
  connection_.reset(connection);
  check(status);
  check(sqlite3_busy_timeout(connection,
                             static_cast<int>(std::min<std::int64_t>(lock_wait.count(), INT_MAX))));
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) {
    return;
  }
  sqlite3* connection = connection_.get();
  if (status == SQLITE_NOMEM || sqlite3_extended_errcode(connection) == SQLITE_IOERR_NOMEM) {
    throw std::bad_alloc();
  }
  std::string cause = sqlite3_errmsg(connection);
  switch (status) {
    case SQLITE_ERROR:
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      report_damage(cause);
    case SQLITE_BUSY:
      throw StateError("another process keeps it locked; see which one with fuser");
    case SQLITE_FULL:
      throw StateError("the disk is full; free some space");
    case SQLITE_READONLY:
      throw StateError("it or its folder is read-only; this user must be able to write both");
    default:
      if (const int error = sqlite3_system_errno(connection); error != 0) {
        cause += " (" + std::generic_category().message(error) + ")";
      }
      throw StateError(cause + "; check the disk, and this user's rights to the file and folder");
  }
}

void Database::execute(const char* sql) {
  check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

std::int64_t Database::query_integer(const char* sql) {
  Statement query(*this, sql);
  return query.next_row() ? query.integer(0) : 0;
}

std::string Database::query_text(const char* sql) {
  Statement query(*this, sql);
  return std::string(query.next_row() ? query.bytes(0) : "");
}

Statement::Statement(Database& database, const char* sql)
    : database_(&database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  database.check(sqlite3_prepare_v2(database.connection_.get(), sql, -1, &statement, nullptr));
  statement_.reset(statement);
}

bool Statement::next_row() {
  const int status = sqlite3_step(statement_.get());
  database_->check(status);
  return status == SQLITE_ROW;
}

void Statement::finish() {
  next_row();
  database_->check(sqlite3_reset(statement_.get()));
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Statement::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string_view Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  if (data == nullptr) {
    database_->check(sqlite3_errcode(database_->connection_.get()));
    return "";
  }
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::optional<std::int64_t> Statement::optional_integer(int column) const {
  return is_null(column) ? std::nullopt : std::optional(integer(column));
}

std::optional<double> Statement::optional_real(int column) const {
  return is_null(column) ? std::nullopt : std::optional(real(column));
}

void Statement::bind(int position, std::int64_t value) {
  database_->check(sqlite3_bind_int64(statement_.get(), position, value));
}

void Statement::bind(int position, double value) {
  database_->check(sqlite3_bind_double(statement_.get(), position, value));
}

void Statement::bind(int position, const std::string& text) {
  database_->check(sqlite3_bind_text64(statement_.get(), position, text.data(), text.size(),
                                       SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::bind(int position, Blob blob) {
  database_->check(sqlite3_bind_blob64(statement_.get(), position, blob.bytes.data(),
                                       blob.bytes.size(), SQLITE_STATIC));
}

void Statement::bind_null(int position) {
  database_->check(sqlite3_bind_null(statement_.get(), position));
}

}  // namespace runorder
