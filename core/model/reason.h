#pragma once

#include <array>
#include <cstdint>

namespace runorder {

// The numbers are those of the public header, which documents them.
enum class Reason : std::uint8_t {
  none,
  started,
  not_reached,
  malformed,
  held,
  blocked_by_host,
  queue_stopped,
  prime_only,
  non_prime_only,
  dedicated_only,
  dedicated_time,
  no_shares,
  set_aside,
  never_fits,
  needs_cpus,
  needs_memory,
  needs_gpus,
  reserve,
  crosses_period,
  crosses_dedicated,
  delays_top_job,
  strict_order,
  rejected,
  no_place,
  check_limit,
  started_elsewhere,
};

enum class ReasonKind : std::uint8_t {
  left_out,  // the row has no place in the order
  obstacle,  // found by obstacle(), at the job's turn or without one
  in_order,
};

struct ReasonTraits {
  const char* code;  // stable
  ReasonKind kind;
  bool forbids_start;  // even if the host finds room for the job
};

inline constexpr auto reason_traits = std::to_array<ReasonTraits>({
    {"none", ReasonKind::left_out, false},
    {"started", ReasonKind::in_order, false},
    {"not_reached", ReasonKind::in_order, false},
    {"malformed", ReasonKind::left_out, false},
    {"held", ReasonKind::left_out, false},
    {"blocked_by_host", ReasonKind::left_out, false},
    {"queue_stopped", ReasonKind::left_out, false},
    {"prime_only", ReasonKind::left_out, true},
    {"non_prime_only", ReasonKind::left_out, true},
    {"dedicated_only", ReasonKind::left_out, true},
    {"dedicated_time", ReasonKind::left_out, true},
    {"no_shares", ReasonKind::left_out, true},
    {"set_aside", ReasonKind::left_out, true},
    {"never_fits", ReasonKind::obstacle, false},
    {"needs_cpus", ReasonKind::obstacle, false},
    {"needs_memory", ReasonKind::obstacle, false},
    {"needs_gpus", ReasonKind::obstacle, false},
    {"reserve", ReasonKind::obstacle, true},
    {"crosses_period", ReasonKind::obstacle, true},
    {"crosses_dedicated", ReasonKind::obstacle, true},
    {"delays_top_job", ReasonKind::obstacle, true},
    {"strict_order", ReasonKind::in_order, true},
    {"rejected", ReasonKind::in_order, false},
    {"no_place", ReasonKind::in_order, false},
    {"check_limit", ReasonKind::in_order, true},
    {"started_elsewhere", ReasonKind::left_out, false},
});

inline constexpr std::size_t reason_count = static_cast<std::size_t>(Reason::started_elsewhere) + 1;
static_assert(reason_traits.size() == reason_count);

constexpr const ReasonTraits& traits_of(Reason reason) {
  return reason_traits[static_cast<std::size_t>(reason)];
}

constexpr bool is_obstacle(Reason reason) { return traits_of(reason).kind == ReasonKind::obstacle; }

constexpr const char* reason_code(std::uint32_t reason) {
  return reason < reason_count ? reason_traits[reason].code : "unknown";
}

}  // namespace runorder
