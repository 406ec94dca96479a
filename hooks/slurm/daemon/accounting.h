#pragma once

#include "hooks/slurm/daemon/slurm_api.h"

namespace runorder::slurm {

// Slurm accrues and decays the usage of associations and QOS inside priority/multifactor, and
// GrpTRESMins, GrpTRESRunMins and sshare depend on it. So with slurmdbd we load that very plugin
// for its bookkeeping, set up so that it leaves our priorities alone. Its figures are then exactly
// stock Slurm's in every release, and carry on unbroken when a site switches either way.
class Accounting {
 public:
  // False if the stock plugin is needed but cannot be loaded.
  bool load();
  void unload();

  void start_thread() const;
  void reconfigure(bool assoc_clear) const;
  void end_job(job_record_t* job) const;
  void set_assoc_usage(slurmdb_assoc_rec_t* assoc) const;
  double fair_share_factor(long double usage, long double shares) const;

 private:
  StockPlugin stock_;
};

}  // namespace runorder::slurm
