find_package(nlohmann_json REQUIRED)

runorder_add_test(recordings_test LIBRARIES runorder_test_support nlohmann_json::nlohmann_json)
add_dependencies(recordings_test runorder_command)
# The longest test under sanitizers, so it should start first.
set_tests_properties(recordings_test PROPERTIES COST 100)
