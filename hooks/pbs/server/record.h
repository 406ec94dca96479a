#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace runorder::pbs {

// Resource_List.ncpus=4 is {"Resource_List", "ncpus", "4"}.
struct Attribute {
  std::string name;
  std::string resource;
  std::string value;

  bool operator==(const Attribute&) const = default;
};

// A job, queue, vnode or other object, with its values as libpbs writes them.
struct Record {
  std::string name;
  std::vector<Attribute> attributes;  // limits repeat their name

  // Empty if it is unset.
  std::string_view get(std::string_view attribute, std::string_view resource = {}) const {
    for (const Attribute& entry : attributes) {
      if (entry.name == attribute && entry.resource == resource) return entry.value;
    }
    return {};
  }
};

// The record is valid during the call only.
using RecordVisitor = std::function<void(const Record&)>;

}  // namespace runorder::pbs
