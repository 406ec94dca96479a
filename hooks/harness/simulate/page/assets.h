#pragma once

// The texts that the build copies into the command; see assets.cmake.
namespace runorder::harness::simulate::assets {

extern const char* const chart_js;
extern const char* const report_js;
extern const char* const report_css;

}  // namespace runorder::harness::simulate::assets
