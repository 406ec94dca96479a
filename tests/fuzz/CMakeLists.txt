add_library(fuzz_targets STATIC abi_target.cpp host_text.cpp target_support.cpp targets.cpp)
target_link_libraries(fuzz_targets PUBLIC runorder_header runorder_test_support
                      PRIVATE runorder_harness runorder_core runorder_pbs runorder_slurm_model)

# The library is linked in, not loaded, so that libFuzzer sees its coverage.
runorder_add_test(fuzz_test SOURCES seeded_test.cpp LIBRARIES fuzz_targets runorder_plugin)

if(RUNORDER_SANITIZE MATCHES fuzzer-no-link)
  add_executable(runorder_fuzz libfuzzer.cpp)
  target_link_libraries(runorder_fuzz PRIVATE fuzz_targets runorder_plugin)
  target_link_options(runorder_fuzz PRIVATE -fsanitize=fuzzer)
endif()
