cmake_minimum_required(VERSION 3.20)
project(runorder VERSION 1.0.0 DESCRIPTION "Decides which batch jobs run next" LANGUAGES C CXX)

option(RUNORDER_HOOKS "Build the command and the adapters, besides the library" ON)
option(RUNORDER_TESTS "Build the tests and benchmarks" OFF)
option(RUNORDER_WERROR "Treat compiler warnings as errors" OFF)
set(RUNORDER_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
set(RUNORDER_JOIN "" CACHE STRING "A folder, such as tests, to compile in few large units")

include(GNUInstallDirs)
include(packaging/cmake/build_settings.cmake)

add_subdirectory(core)
add_subdirectory(plugin)
if(RUNORDER_HOOKS)
  add_subdirectory(hooks)
endif()
include(packaging/cmake/install.cmake)

if(RUNORDER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(RUNORDER_JOIN)
  include(packaging/cmake/join_sources.cmake)
  get_filename_component(joined_folder ${RUNORDER_JOIN} ABSOLUTE)
  runorder_join_sources(${joined_folder})
endif()
