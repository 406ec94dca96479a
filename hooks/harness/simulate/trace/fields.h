#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/text/ascii.h"

// The values in a job log's lines. A parser gives nothing for text that is not wholly its kind.
namespace runorder::harness::simulate {

using Fields = std::vector<std::string_view>;

using ascii::trim;
bool equal_ignoring_case(std::string_view a, std::string_view b);

// These replace the contents of `fields`, whose memory serves line after line.
void split(std::string_view text, char separator, Fields& fields);
void split_at_blanks(std::string_view text, Fields& fields);

// Rounds a decimal fraction.
std::optional<std::int64_t> parse_number(std::string_view text);
// [D-][[H:]M:]S, in seconds.
std::optional<std::int64_t> parse_duration(std::string_view text);
// Bytes, or a number with a suffix such as "mb" or "G", in kilobytes.
std::optional<std::int64_t> parse_size_kb(std::string_view text);

}  // namespace runorder::harness::simulate
