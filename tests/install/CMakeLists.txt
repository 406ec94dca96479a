# The product as it is installed elsewhere. A sanitized library would not load into these hosts.
if(RUNORDER_SANITIZE)
  return()
endif()

foreach(test abi fetch_content packages prefix)
  add_test(NAME install_${test}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${test}_test.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(install_${test} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endforeach()
