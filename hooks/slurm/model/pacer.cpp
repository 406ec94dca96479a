#include "hooks/slurm/model/pacer.h"

#include <algorithm>

namespace runorder::slurm {
namespace {

constexpr int pause_per_cost = 80;
constexpr int most_patience = 16;
// Usage decays and jobs age even while nothing happens.
constexpr std::chrono::seconds refresh_period{30};
constexpr std::chrono::seconds retry_pause{5};
constexpr std::int64_t shortest_hold_seconds = 20;
constexpr std::int64_t shortest_notice_seconds = 3;

}  // namespace

bool Pacer::is_due(Duration since_last_pass, News news) const {
  switch (news) {
    case News::certain:
      return since_last_pass >= pause_;
    case News::possible:
      return since_last_pass >= pause_ * patience_;
    default:
      return since_last_pass >= std::max<Duration>(refresh_period, pause_ * most_patience);
  }
}

void Pacer::record_pass(Duration cost, bool was_fruitful) {
  pause_ = std::max<Duration>(shortest_pause, cost * pause_per_cost);
  patience_ = was_fruitful ? 1 : std::min(patience_ * 2, most_patience);
}

void Pacer::record_failure() { pause_ = std::max<Duration>(pause_, retry_pause); }

std::int64_t Pacer::pause_seconds() const {
  return std::chrono::duration_cast<std::chrono::seconds>(pause_).count();
}

std::int64_t Pacer::hold_seconds() const {
  return std::max(shortest_hold_seconds, 4 * pause_seconds());
}

std::int64_t Pacer::notice_seconds() const { return shortest_notice_seconds + pause_seconds(); }

}  // namespace runorder::slurm
