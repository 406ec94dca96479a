#include "core/order/turn_ring.h"

namespace runorder {

void TurnRing::begin(std::span<const Lane> lanes) {
  ring_.clear();
  lanes_ = lanes;
  places_.resize(lanes.size());
  admitted_ = 0;
  admit_next_tier();
}

void TurnRing::admit_next_tier() {
  const std::size_t first = admitted_;
  std::size_t served_last = first;
  for (; admitted_ < lanes_.size() && lanes_[admitted_].tier == lanes_[first].tier; ++admitted_) {
    ring_.push_back(places_[admitted_]);
    if (lanes_[admitted_].turn >= lanes_[served_last].turn) {
      served_last = admitted_;
    }
  }
  if (!ring_.empty()) {
    current_ = ring_.iterator_to(places_[served_last]);
    pass_turn();
  }
}

void TurnRing::remove_current() {
  const auto leaving = current_;
  pass_turn();
  ring_.erase(leaving);
  if (ring_.empty()) {
    admit_next_tier();
  }
}

bool TurnRing::takes_turns(std::uint32_t lane) const {
  return (lane > 0 && lanes_[lane - 1].tier == lanes_[lane].tier) ||
         (lane + 1 < lanes_.size() && lanes_[lane + 1].tier == lanes_[lane].tier);
}

}  // namespace runorder
