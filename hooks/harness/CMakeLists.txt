find_package(Boost 1.66 REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

# All of the command but main(), so that tests, fuzzers and benchmarks can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(runorder_harness STATIC ${sources})
target_link_libraries(runorder_harness
  PUBLIC
    runorder_host
    runorder_fmt
    ${CCTZ_LIBRARY}
  PRIVATE
    runorder_core
    runorder_pbs
    runorder_slurm_model
    Boost::program_options
    nlohmann_json::nlohmann_json
    simdjson::simdjson
    ZLIB::ZLIB
)
include(simulate/page/assets.cmake)

add_executable(runorder_command main.cpp)
set_target_properties(runorder_command PROPERTIES OUTPUT_NAME runorder)
target_link_libraries(runorder_command PRIVATE runorder_harness)
target_compile_definitions(runorder_command PRIVATE RUNORDER_VERSION="${PROJECT_VERSION}")
add_dependencies(runorder_command runorder_pbs_cycle)
if(TARGET runorder)
  add_dependencies(runorder_command runorder)
endif()
