#include "hooks/slurm/model/pacer.h"

#include <algorithm>

namespace runorder::slurm {
namespace {

constexpr int kPausePerCost = 80;
constexpr int kMostPatience = 16;
// Usage decays and jobs age even while nothing happens.
constexpr std::chrono::seconds kRefresh{30};
constexpr std::chrono::seconds kRetry{5};
constexpr std::int64_t kShortestHoldSeconds = 20;
constexpr std::int64_t kShortestNoticeSeconds = 3;

}  // namespace

bool Pacer::is_due(Duration since_last_pass, News news) const {
  switch (news) {
    case News::certain:
      return since_last_pass >= pause_;
    case News::possible:
      return since_last_pass >= pause_ * patience_;
    default:
      return since_last_pass >= std::max<Duration>(kRefresh, pause_ * kMostPatience);
  }
}

void Pacer::record_pass(Duration cost, bool was_fruitful) {
  pause_ = std::max<Duration>(kShortestPause, cost * kPausePerCost);
  patience_ = was_fruitful ? 1 : std::min(patience_ * 2, kMostPatience);
}

void Pacer::record_failure() { pause_ = std::max<Duration>(pause_, kRetry); }

std::int64_t Pacer::pause_seconds() const {
  return std::chrono::duration_cast<std::chrono::seconds>(pause_).count();
}

std::int64_t Pacer::hold_seconds() const {
  return std::max(kShortestHoldSeconds, 4 * pause_seconds());
}

std::int64_t Pacer::notice_seconds() const { return kShortestNoticeSeconds + pause_seconds(); }

}  // namespace runorder::slurm
