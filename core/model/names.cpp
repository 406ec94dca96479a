#include "core/model/names.h"

#include <fmt/core.h>

#include "core/model/input_error.h"
#include "core/model/limits.h"

namespace runorder {

Names::Names() { intern(""); }

Name Names::intern(std::string_view text) {
  if (const auto known = by_text_.find(text); known != by_text_.end()) {
    return known->second;
  }
  if (text.size() > limits::name_bytes) {
    throw InputError(fmt::format("the name \"{}...\" has {} bytes; the limit is {}",
                                 text.substr(0, 32), text.size(), limits::name_bytes));
  }
  if (texts_.size() > limits::names) {
    throw InputError(fmt::format("more than {} different names", limits::names));
  }
  const Name name = size();
  texts_.emplace_back(text);
  try {
    by_text_.emplace(texts_.back(), name);
  } catch (...) {
    texts_.pop_back();
    throw;
  }
  return name;
}

}  // namespace runorder
