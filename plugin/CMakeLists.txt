add_library(runorder_header INTERFACE)
target_include_directories(runorder_header INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
