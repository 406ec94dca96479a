# Defines what assets.h declares, so that a report needs no file beside it.
find_file(RUNORDER_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "chart.min.js of Chart.js 3")
set(report_assets ${RUNORDER_CHART_JS} ${CMAKE_CURRENT_LIST_DIR}/report.js
                  ${CMAKE_CURRENT_LIST_DIR}/report.css)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${report_assets})

file(READ ${RUNORDER_CHART_JS} chart_js)
file(READ ${CMAKE_CURRENT_LIST_DIR}/report.js report_js)
file(READ ${CMAKE_CURRENT_LIST_DIR}/report.css report_css)
file(CONFIGURE OUTPUT report_assets.cpp @ONLY CONTENT [[
#include "hooks/harness/simulate/page/assets.h"

namespace runorder::harness::simulate::assets {

const char* const chart_js = R"asset(@chart_js@)asset";
const char* const report_js = R"asset(@report_js@)asset";
const char* const report_css = R"asset(@report_css@)asset";

}  // namespace runorder::harness::simulate::assets
]])
target_sources(runorder_harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_assets.cpp)
