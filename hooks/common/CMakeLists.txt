add_library(runorder_host STATIC cycle_table.cpp instance.cpp library.cpp)
target_link_libraries(runorder_host PUBLIC runorder_header ${CMAKE_DL_LIBS})

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(library.cpp PROPERTIES
                            COMPILE_DEFINITIONS RUNORDER_BIN_TO_LIB="${bin_to_lib}")
