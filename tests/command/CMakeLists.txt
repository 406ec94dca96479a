find_package(nlohmann_json REQUIRED)

runorder_add_test(command_test
                  LIBRARIES runorder_harness runorder_test_support nlohmann_json::nlohmann_json)
add_dependencies(command_test runorder_command)
