#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace runorder {

using Name = std::uint32_t;
inline constexpr Name no_name = 0;

// Gives each text a small number, so that a cycle never hashes a string.
class Names {
 public:
  Names();
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  // Throws InputError past the limits on names.
  Name intern(std::string_view text);
  const std::string& text(Name name) const { return texts_[name]; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(texts_.size()); }

 private:
  std::deque<std::string> texts_;  // a deque never moves them, so the map can point into it
  std::unordered_map<std::string_view, Name> by_text_;
};

}  // namespace runorder
