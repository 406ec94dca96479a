runorder_add_test(manual_test LIBRARIES runorder_test_support)
add_dependencies(manual_test runorder_command)

# The other pages are followed by tests/install, and by on_slurm.sh and on_pbs.sh, which tests/slurm
# and tests/pbs run inside their clusters.
if(NOT RUNORDER_SANITIZE)
  foreach(test coverage plain)
    add_test(NAME manual_${test}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${test}_test.sh ${PROJECT_BINARY_DIR})
  endforeach()
endif()
