// fmt's own functions, compiled here once. Header-only, they would more than double the time that
// each file takes to compile.
#include <fmt/format-inl.h>

// The templates that fmt's headers declare but leave to the library.
namespace fmt::detail {

template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
template dragonbox::decimal_fp<float> dragonbox::to_decimal<float>(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal<double>(double) noexcept;

}  // namespace fmt::detail
