#include "hooks/harness/simulate/replay/share_targets.h"

#include <algorithm>
#include <utility>

namespace runorder::harness::simulate {

ShareTargets::ShareTargets(const Grouping& shares, std::string policy)
    : shares_(shares),
      policy_(std::move(policy)),
      targets_(shares.names.size()),
      due_(shares.names.size()) {}

void ShareTargets::ask(host::Instance& instance, std::int64_t epoch_now) {
  settle();
  std::ranges::fill(targets_, 0);
  instance.list_shares(epoch_now, [&](const runorder_share& share) {
    if (share.policy != policy_ || share.is_group != 0) return;
    const auto found = shares_.by_name.find(share.name);
    if (found != shares_.by_name.end()) targets_[found->second] = share.target;
  });
}

const std::vector<double>& ShareTargets::due_cpu_seconds() {
  settle();
  return due_;
}

void ShareTargets::settle() {
  for (std::size_t share = 0; share < due_.size(); ++share) {
    due_[share] += targets_[share] * busy_since_asked_;
  }
  busy_since_asked_ = 0;
}

}  // namespace runorder::harness::simulate
