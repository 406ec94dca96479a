find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)

add_library(abi_test_site STATIC site.cpp)
target_link_libraries(abi_test_site PUBLIC runorder_test_support GTest::gtest)
target_compile_options(abi_test_site PRIVATE -O0)
add_dependencies(abi_test_site runorder)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp ledger/*.cpp)
runorder_add_test(abi_test SOURCES ${sources} LIBRARIES abi_test_site SQLite::SQLite3)
add_dependencies(abi_test runorder_command example_host)

# A program of its own, since it replaces operator new.
runorder_add_test(abi_memory_test SOURCES endurance/memory_test.cpp
                  LIBRARIES abi_test_site runorder_test_allocations)
# Also of its own, so that `./dev tsan` has little to build.
runorder_add_test(abi_threads_test SOURCES endurance/threads_test.cpp
                  LIBRARIES abi_test_site Threads::Threads)

add_executable(ledger_bench EXCLUDE_FROM_ALL endurance/ledger_bench.cpp)
target_link_libraries(ledger_bench PRIVATE abi_test_site)
