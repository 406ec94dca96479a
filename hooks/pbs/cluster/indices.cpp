#include "hooks/pbs/cluster/indices.h"

#include <algorithm>
#include <iterator>

#include "hooks/pbs/server/values.h"

namespace runorder::pbs {
namespace {

struct Range {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t step = 1;
};

// What is not a range is an empty one.
Range parse_range(std::string_view text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::vector<std::string_view> ends = split(text.substr(0, colon), '-');
  if (ends.empty()) return {};
  const std::int64_t first = parse_integer(ends.front()).value_or(-1);
  const std::int64_t last = parse_integer(ends.back()).value_or(-1);
  const std::int64_t step =
      colon == text.size() ? 1 : parse_integer(text.substr(colon + 1)).value_or(0);
  if (first < 0 || last < first || last > INT32_MAX || step < 1) return {};
  return {first, (last - first) / step + 1, step};
}

}  // namespace

std::int64_t count_indices(std::string_view list) {
  std::int64_t count = 0;
  for (const std::string_view range : split(list, ',')) count += parse_range(range).count;
  return count;
}

std::vector<std::int64_t> expand_indices(std::string_view list, std::size_t limit) {
  std::vector<std::int64_t> indices;
  for (const std::string_view text : split(list, ',')) {
    const Range range = parse_range(text);
    for (std::int64_t i = 0; i < range.count && indices.size() < limit; ++i) {
      indices.push_back(range.first + i * range.step);
    }
  }
  return indices;
}

std::vector<std::int64_t> subtract_indices(std::string_view list, std::string_view removed) {
  std::vector<std::int64_t> all = expand_indices(list);
  std::vector<std::int64_t> gone = expand_indices(removed);
  std::ranges::sort(all);
  std::ranges::sort(gone);
  std::vector<std::int64_t> rest;
  std::ranges::set_difference(all, gone, std::back_inserter(rest));
  return rest;
}

std::string subjob_id(std::string_view array_id, std::string_view index) {
  return std::string(array_id).insert(array_id.find('[') + 1, index);
}

std::string_view index_of(std::string_view job_id) {
  const std::size_t open = job_id.find('[');
  if (open == std::string_view::npos) return {};
  return job_id.substr(open + 1, job_id.find(']', open) - open - 1);
}

std::string array_id_of(std::string_view subjob_id) {
  return std::string(subjob_id).erase(subjob_id.find('[') + 1, index_of(subjob_id).size());
}

}  // namespace runorder::pbs
