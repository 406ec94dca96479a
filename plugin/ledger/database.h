#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace runorder {

struct Blob {
  std::string_view bytes;
};

// An SQLite connection. Failures throw StateError, or std::bad_alloc. Closing it rolls back.
class Database {
 public:
  // The file must exist.
  Database(const std::string& path, std::chrono::milliseconds lock_wait);

  void execute(const char* sql);
  // The first column of the first row, or 0.
  std::int64_t query_integer(const char* sql);
  std::string query_text(const char* sql);

 private:
  friend class Statement;
  void check(int status) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

class Statement {
 public:
  Statement(Database& database, const char* sql);

  template <typename... Values>
  void run(const Values&... values) {
    int position = 0;
    (bind(++position, values), ...);
    finish();
  }

  bool next_row();
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string_view bytes(int column) const;
  std::optional<std::int64_t> optional_integer(int column) const;
  std::optional<double> optional_real(int column) const;

 private:
  void bind(int position, std::int64_t value);
  void bind(int position, double value);
  void bind(int position, const std::string& text);
  void bind(int position, Blob blob);
  void bind_null(int position);
  template <typename Value>
  void bind(int position, const std::optional<Value>& value) {
    if (value) {
      bind(position, *value);
    } else {
      bind_null(position);
    }
  }
  void finish();
  bool is_null(int column) const;

  Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

// Throws the StateError for a ledger that is damaged.
[[noreturn]] void report_damage(std::string_view detail);

}  // namespace runorder
