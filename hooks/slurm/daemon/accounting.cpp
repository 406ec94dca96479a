#include "hooks/slurm/daemon/accounting.h"

#include <array>
#include <mutex>
#include <utility>

#include "hooks/slurm/daemon/slurm_tools.h"

namespace runorder::slurm {
namespace {

// The stock plugin copies these settings when it starts or is reconfigured. With no weights, and
// allowed only to raise a priority, it never changes one of ours.
class WithoutWeights {
 public:
  WithoutWeights()
      : lock_(mutex_),
        flags_(slurm_conf.priority_flags),
        tres_(std::exchange(slurm_conf.priority_weight_tres, nullptr)) {
    slurm_conf.priority_flags |= PRIORITY_FLAGS_INCR_ONLY;
    swap_weights();
  }
  WithoutWeights(const WithoutWeights&) = delete;
  WithoutWeights& operator=(const WithoutWeights&) = delete;
  ~WithoutWeights() {
    swap_weights();
    slurm_conf.priority_flags = flags_;
    slurm_conf.priority_weight_tres = tres_;
  }

 private:
  void swap_weights() {
    std::swap(weights_[0], slurm_conf.priority_weight_age);
    std::swap(weights_[1], slurm_conf.priority_weight_assoc);
    std::swap(weights_[2], slurm_conf.priority_weight_fs);
    std::swap(weights_[3], slurm_conf.priority_weight_js);
    std::swap(weights_[4], slurm_conf.priority_weight_part);
    std::swap(weights_[5], slurm_conf.priority_weight_qos);
  }

  static inline std::mutex mutex_;
  std::lock_guard<std::mutex> lock_;
  decltype(slurm_conf.priority_flags) flags_;
  char* tres_;
  std::array<std::uint32_t, 6> weights_{};
};

}  // namespace

bool Accounting::load() {
  if (slurm_with_slurmdbd() == 0) return true;
  const WithoutWeights quiet;
  stock_ = load_stock_plugin("priority/multifactor");
  if (stock_.context != nullptr) return true;
  log_line(RUNORDER_LOG_ERROR,
           "with slurmdbd, usage limits and sshare need Slurm's priority_multifactor.so; add "
           "Slurm's own plugin folder to PluginDir");
  return false;
}

void Accounting::unload() {
  const StockPlugin stock = std::exchange(stock_, {});
  if (stock.context != nullptr) plugin_context_destroy(stock.context);
}

void Accounting::start_thread() const {
  if (stock_.thread_start != nullptr) stock_.thread_start();
}

void Accounting::reconfigure(bool assoc_clear) const {
  if (stock_.reconfig == nullptr) return;
  const WithoutWeights quiet;
  stock_.reconfig(assoc_clear);
}

void Accounting::end_job(job_record_t* job) const {
  if (stock_.job_end != nullptr) stock_.job_end(job);
}

void Accounting::set_assoc_usage(slurmdb_assoc_rec_t* assoc) const {
  if (stock_.set_assoc_usage != nullptr) stock_.set_assoc_usage(assoc);
}

double Accounting::fair_share_factor(long double usage, long double shares) const {
  return stock_.calc_fs_factor != nullptr ? stock_.calc_fs_factor(usage, shares) : 0;
}

}  // namespace runorder::slurm
