find_package(nlohmann_json REQUIRED)

add_library(simulate_fixture STATIC fixture.cpp saturation.cpp)
target_link_libraries(simulate_fixture PUBLIC runorder_harness runorder_test_support)
add_dependencies(simulate_fixture runorder_command)

runorder_add_test(simulate_test
  SOURCES command_test.cpp replay_test.cpp trace_test.cpp
  LIBRARIES simulate_fixture nlohmann_json::nlohmann_json)
runorder_add_test(simulate_policy_test
  SOURCES delivery_test.cpp policy_test.cpp LIBRARIES simulate_fixture LABELS optimised)
