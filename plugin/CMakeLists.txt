add_library(runorder_header INTERFACE)
target_include_directories(runorder_header INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

add_subdirectory(config)

find_package(SQLite3 REQUIRED)
# Header-only, like fmt: Debian's CMake target would link the shared fmt into the host.
find_path(SPDLOG_INCLUDE_DIR spdlog/logger.h REQUIRED)

# An object library, so that fuzzers can link what the shared library hides.
file(GLOB sources CONFIGURE_DEPENDS *.cpp abi/*.cpp ledger/*.cpp report/*.cpp)
add_library(runorder_plugin OBJECT ${sources})
target_include_directories(runorder_plugin SYSTEM PRIVATE ${SPDLOG_INCLUDE_DIR})
target_link_libraries(runorder_plugin
                      PUBLIC runorder_header runorder_config runorder_core SQLite::SQLite3
                      PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(abi/entry.cpp PROPERTIES
                            COMPILE_DEFINITIONS RUNORDER_VERSION="${PROJECT_VERSION}")
set_source_files_properties(report/log.cpp PROPERTIES
                            COMPILE_DEFINITIONS "SPDLOG_FMT_EXTERNAL;SPDLOG_NO_TLS")

add_library(runorder SHARED)
target_link_libraries(runorder PRIVATE runorder_plugin)
# Without the script, the standard library's unique symbols are exported and dlclose() unloads
# nothing.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(runorder PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
if(NOT RUNORDER_SANITIZE)
  target_link_options(runorder PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(runorder PROPERTIES
                      VERSION ${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${exports})
