#pragma once

#include <cstddef>
#include <string_view>

namespace runorder::utf8 {

bool is_valid(std::string_view text);
std::size_t count_characters(std::string_view text);

}  // namespace runorder::utf8
