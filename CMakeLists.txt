cmake_minimum_required(VERSION 3.20)
project(runorder VERSION 1.0.0 DESCRIPTION "Decides which batch jobs run next" LANGUAGES C CXX)

option(RUNORDER_TESTS "Build the tests and benchmarks" OFF)
option(RUNORDER_WERROR "Treat compiler warnings as errors" OFF)
set(RUNORDER_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

include(GNUInstallDirs)
include(packaging/cmake/build_settings.cmake)

add_subdirectory(core)
add_subdirectory(plugin)
add_subdirectory(hooks)

if(RUNORDER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
