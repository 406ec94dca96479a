# Another project, which finds runorder installed or else fetches it from RUNORDER_URL.
cmake_minimum_required(VERSION 3.20)
project(host LANGUAGES C)

if(RUNORDER_URL)
  include(FetchContent)
  FetchContent_Declare(runorder GIT_REPOSITORY ${RUNORDER_URL} GIT_TAG main)
  FetchContent_MakeAvailable(runorder)
else()
  find_package(runorder 1.0 REQUIRED)
endif()

add_executable(host host.c)
target_link_libraries(host PRIVATE runorder::runorder)
