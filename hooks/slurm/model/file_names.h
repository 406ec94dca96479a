#pragma once

namespace runorder::slurm {

inline constexpr const char* kRulesFile = "runorder.conf";  // beside slurm.conf
// These two are in StateSaveLocation.
inline constexpr const char* kLedgerFile = "runorder.db";
inline constexpr const char* kLastGoodRulesFile = "runorder.conf.last-good";

}  // namespace runorder::slurm
