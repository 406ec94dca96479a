find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(runorder_bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(runorder_bench PRIVATE runorder_host runorder_test_support runorder_fmt
                      benchmark::benchmark_main)
set_target_properties(runorder_bench PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_dependencies(runorder_bench runorder runorder_command)
