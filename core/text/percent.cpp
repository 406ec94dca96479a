#include "core/text/percent.h"

#include <fmt/core.h>

namespace runorder {

std::string show_percent(double fraction) {
  const double percent = 100 * fraction;
  if (percent > 0 && percent < 0.0001) return "<0.0001%";  // or it would have an exponent
  return percent > 0 && percent < 0.1 ? fmt::format("{:.2g}%", percent)
                                      : fmt::format("{:.1f}%", percent);
}

}  // namespace runorder
