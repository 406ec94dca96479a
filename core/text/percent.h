#pragma once

#include <string>

namespace runorder {

// Such as "12.5%" or "0.031%"; never with an exponent.
std::string show_percent(double fraction);

}  // namespace runorder
