#pragma once

// Jobs mostly ask for the same few things, so a pass asks Slurm about each kind only once.

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

namespace runorder::slurm {

inline constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

// A hash that is a sum of products, which the processor works out side by side.
inline std::uint64_t kind_of(std::initializer_list<std::uint64_t> values,
                             std::span<const std::uint64_t> more = {}) {
  std::uint64_t kind = 0;
  std::uint64_t factor = 1;
  for (const std::uint64_t value : values) kind += value * (factor *= golden_ratio);
  for (const std::uint64_t value : more) kind += value * (factor *= golden_ratio);
  return kind;
}

// The answers for recent kinds. A new kind may push an older one out.
template <typename Answer>
class Memo {
 public:
  template <typename Question>
  const Answer& answer(std::uint64_t kind, Question ask) {
    Slot& slot = slots_[kind * golden_ratio >> (64 - slot_bits)];
    if (slot.kind != kind || !slot.answer) slot = {kind, ask()};
    return *slot.answer;
  }

 private:
  static constexpr int slot_bits = 10;
  struct Slot {
    std::uint64_t kind = 0;
    std::optional<Answer> answer;
  };

  std::array<Slot, std::size_t{1} << slot_bits> slots_{};
};

}  // namespace runorder::slurm
