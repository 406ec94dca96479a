#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Lists of subjob indices, such as "1,5-9:2". "-" is the empty list.
namespace runorder::pbs {

// Arrays are read up to this many subjobs; PBS's own default limit is 10,000.
inline constexpr std::size_t max_subjobs = 10'000'000;

std::int64_t count_indices(std::string_view list);
// The first `limit` of them, in the list's order.
std::vector<std::int64_t> expand_indices(std::string_view list, std::size_t limit = max_subjobs);
// Those of `list` that are not in `removed`, ascending.
std::vector<std::int64_t> subtract_indices(std::string_view list, std::string_view removed);

// Between "87[].server" and "87[5].server". `index` may be a range.
std::string subjob_id(std::string_view array_id, std::string_view index);
// Empty for any job but a subjob.
std::string_view index_of(std::string_view job_id);
std::string array_id_of(std::string_view subjob_id);

}  // namespace runorder::pbs
