#pragma once

#include <bit>
#include <cstdint>

#include "core/order/keys/key_digest.h"

namespace runorder {

// How a seat of the tournament stands, as one number of which the lower wins. From the top: whether
// it is out of jobs, its job's lead, its score, the start of what breaks a tie, and its place. That
// settles nearly every match without a look at the seat.
using Standing = JobKey;

class StandingFormat {
 public:
  StandingFormat() = default;
  // `lead` and `ties` are the bits of a key that count before and after the score. What does not
  // fit is cut off, so equal standings need a closer look.
  StandingFormat(JobKey lead, JobKey ties, bool has_score, std::uint64_t place_mask)
      : digest_(lead | ties) {
    const int lead_width = word_bits - std::countr_zero(digest_(lead));
    lead_mask_ = ~(UINT64_MAX >> lead_width);
    not_place_ = ~place_mask;
    score_factor_ = has_score ? out_of_jobs >> lead_width : 0;
    not_score_ = ~placed(UINT64_MAX);
  }

  Standing of(JobKey key, double score, std::uint32_t place) const {
    const std::uint64_t digest = digest_(key);
    return joined((digest & lead_mask_) >> 1, (digest & ~lead_mask_ & not_place_) | place) |
           placed(std::bit_cast<std::uint64_t>(score));
  }
  // No two of these are equal, which would be slow.
  static Standing without_jobs(std::uint32_t place) {
    return joined(out_of_jobs, std::uint64_t{place} << word_bits / 2 | place);
  }
  Standing with_score(Standing standing, double score) const {
    return (standing & not_score_) | placed(std::bit_cast<std::uint64_t>(score));
  }

 private:
  static constexpr std::uint64_t out_of_jobs = std::uint64_t{1} << (word_bits - 1);

  static Standing joined(std::uint64_t high, std::uint64_t low) {
    return Standing{high} << word_bits | low;
  }
  // Doubles that are not negative sort as their other 63 bits do. Multiplying is one instruction,
  // where shifting 128 bits by a variable is half a dozen.
  Standing placed(std::uint64_t score_bits) const {
    return Standing{score_bits << 1} * score_factor_ & joined(UINT64_MAX, not_place_);
  }

  KeyDigest digest_;
  std::uint64_t lead_mask_ = 0;
  std::uint64_t not_place_ = 0;
  std::uint64_t score_factor_ = 0;
  Standing not_score_ = 0;
};

}  // namespace runorder
