#pragma once

#include <boost/intrusive/list.hpp>
#include <span>
#include <vector>

#include "core/order/queue_plan.h"

namespace runorder {

// Says whose turn it is: round and round the lanes of one tier until all have left, then the next.
class TurnRing {
 public:
  static constexpr std::uint32_t no_lane = UINT32_MAX;

  void begin(std::span<const Lane> lanes);

  std::uint32_t current() const {
    return ring_.empty() ? no_lane : static_cast<std::uint32_t>(&*current_ - places_.data());
  }
  void pass_turn() {
    if (++current_ == ring_.end()) {
      current_ = ring_.begin();
    }
  }
  void remove_current();
  bool takes_turns(std::uint32_t lane) const;

 private:
  using Hook =
      boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>>;
  struct Place : Hook {};
  using Ring = boost::intrusive::list<Place, boost::intrusive::constant_time_size<false>>;

  void admit_next_tier();

  std::span<const Lane> lanes_;
  std::vector<Place> places_;
  std::size_t admitted_ = 0;
  Ring ring_;
  Ring::iterator current_;
};

}  // namespace runorder
