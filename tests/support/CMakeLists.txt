add_library(runorder_test_support STATIC files.cpp process.cpp)
target_link_libraries(runorder_test_support PUBLIC runorder_host)
target_compile_options(runorder_test_support PRIVATE -O0)
target_compile_definitions(runorder_test_support PRIVATE
  RUNORDER_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RUNORDER_BUILD_DIR="${PROJECT_BINARY_DIR}")

# It replaces operator new, so only programs of their own link it.
add_library(runorder_test_allocations OBJECT allocations.cpp)
