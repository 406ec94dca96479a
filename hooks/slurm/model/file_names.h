#pragma once

namespace runorder::slurm {

inline constexpr const char* rules_file = "runorder.conf";  // beside slurm.conf
// These two are in StateSaveLocation.
inline constexpr const char* ledger_file = "runorder.db";
inline constexpr const char* last_good_rules_file = "runorder.conf.last-good";

}  // namespace runorder::slurm
