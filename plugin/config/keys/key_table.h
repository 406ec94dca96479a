#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/model/time.h"
#include "plugin/config/file/value.h"

namespace runorder::config {

enum class Need : std::uint8_t { optional, required };

// One row of the table that describes a group. Rows are read in their order, not the file's.
template <typename Target>
struct Key {
  std::string_view name;
  void (*read)(const Value& value, Target& target);
  Need need = Need::optional;
};

template <typename... Tables>
std::vector<std::string_view> names_in(const Tables&... tables) {
  std::vector<std::string_view> names;
  const auto add = [&](const auto& table) {
    for (const auto& key : table) {
      names.push_back(key.name);
    }
  };
  (add(tables), ...);
  return names;
}

void refuse_unknown_keys(const Value& group, Choices known);

template <typename Target, std::size_t Size>
void read_keys(const Value& group, const std::array<Key<Target>, Size>& keys, Target& target) {
  for (const Key<Target>& key : keys) {
    if (const auto value = key.need == Need::required ? group.at(key.name) : group.find(key.name)) {
      key.read(*value, target);
    }
  }
}

// For a group that has no keys but the table's.
template <typename Target, std::size_t Size>
Target read_group(const Value& group, const std::array<Key<Target>, Size>& keys,
                  Target target = {}) {
  refuse_unknown_keys(group, names_in(keys));
  read_keys(group, keys, target);
  return target;
}

// One value for both periods, or { prime = ...; non_prime = ...; }.
void for_each_period(const Value& option, const std::function<void(const Value&, Period)>& read);

// The names in one list, each with its position.
class UniqueNames {
 public:
  void add(const Value& name);  // refuses one that is already there
  std::optional<std::size_t> find(std::string_view name) const;

 private:
  struct Entry {
    std::size_t position;
    std::size_t line;
  };
  std::unordered_map<std::string_view, Entry> entries_;
};

}  // namespace runorder::config
