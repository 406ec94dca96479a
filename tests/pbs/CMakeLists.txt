find_package(nlohmann_json REQUIRED)

# A PBS installation in miniature: libpbs, qmgr and pbsfs, with their state in files.
add_library(pbs_stand_in_state STATIC stand_in/state.cpp)
target_link_libraries(pbs_stand_in_state PRIVATE nlohmann_json::nlohmann_json)
add_library(pbs_stand_in_libpbs MODULE stand_in/libpbs.cpp)
add_executable(pbs_stand_in_qmgr stand_in/qmgr.cpp)
foreach(target pbs_stand_in_libpbs pbs_stand_in_qmgr)
  target_link_libraries(${target} PRIVATE pbs_stand_in_state runorder_pbs)
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()
target_compile_options(pbs_stand_in_state PRIVATE -O0)

runorder_add_test(pbs_test
  SOURCES cycle_test.cpp install_test.cpp manual_test.cpp parts_test.cpp snapshot_test.cpp
          stand_in/site.cpp
  LIBRARIES pbs_stand_in_state runorder_harness runorder_pbs runorder_test_support)
add_dependencies(pbs_test pbs_stand_in_libpbs pbs_stand_in_qmgr runorder_command)

# These run inside a private instance of an installed OpenPBS.
add_library(pbs_live STATIC live/live_pbs.cpp)
target_link_libraries(pbs_live PUBLIC runorder_pbs runorder_test_support)
add_executable(pbs_live_test live/live_test.cpp)
target_link_libraries(pbs_live_test PRIVATE pbs_live GTest::gtest_main)
add_executable(pbs_speed live/speed.cpp)
target_link_libraries(pbs_speed PRIVATE pbs_live)
foreach(target pbs_live pbs_live_test pbs_speed)
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_dependencies(${target} runorder_command)
endforeach()
add_test(NAME pbs_live_test
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/live/with-private-pbs.sh $<TARGET_FILE:pbs_live_test>)
set_tests_properties(pbs_live_test PROPERTIES SKIP_RETURN_CODE 77 LABELS "live;optimised" TIMEOUT 900)
