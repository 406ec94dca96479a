add_executable(example_host host.c)
set_target_properties(example_host PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_compile_options(example_host PRIVATE -pedantic)
target_link_libraries(example_host PRIVATE runorder_header ${CMAKE_DL_LIBS})
