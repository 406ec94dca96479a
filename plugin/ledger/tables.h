#pragma once

#include "plugin/ledger/contents.h"
#include "plugin/ledger/database.h"

// The ledger's format: how contents lie in tables. Call these within a transaction.
namespace runorder {

void create_tables(Database& database);
// Throws StateError unless the database is a ledger that this release can use.
void check_format(Database& database);
std::int64_t stored_checksum(Database& database);
// Throws StateError if the contents are not those that were written.
Contents read_tables(Database& database);
// Writes only the rows that differ. Returns the new checksum.
std::int64_t update_tables(Database& database, const Contents& before, const Contents& after);

}  // namespace runorder
