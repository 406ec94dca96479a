file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "(huge_file|out_of_memory)_test")
runorder_add_test(config_test SOURCES ${sources} LIBRARIES runorder_config runorder_test_support)

runorder_add_test(config_huge_file_test SOURCES huge_file_test.cpp LIBRARIES runorder_config
                  LABELS optimised)

# A program of its own, since it replaces operator new.
runorder_add_test(config_out_of_memory_test SOURCES out_of_memory_test.cpp
                  LIBRARIES runorder_config runorder_test_support runorder_test_allocations)

add_executable(config_bench EXCLUDE_FROM_ALL bench/config_bench.cpp)
target_link_libraries(config_bench PRIVATE runorder_config)
