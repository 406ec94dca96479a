add_library(runorder_test_cluster STATIC cluster.cpp)
target_link_libraries(runorder_test_cluster PUBLIC runorder_core runorder_config)
target_compile_options(runorder_test_cluster PRIVATE -O0)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
runorder_add_test(core_test SOURCES ${sources} LIBRARIES runorder_test_cluster)
