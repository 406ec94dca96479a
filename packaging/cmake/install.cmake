# What is installed. No installed file names the prefix, so that it can be moved.
include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/man_pages.cmake)

set(RUNORDER_SLURM_PLUGIN_DIR ${CMAKE_INSTALL_LIBDIR}/slurm CACHE STRING
    "Where priority_runorder.so is installed")
set(data_dir ${CMAKE_INSTALL_DATADIR}/runorder)
set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/runorder)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The same two targets from find_package() and FetchContent: runorder::header for a host that uses
# dlopen, and runorder::runorder for one that links the library.
target_link_libraries(runorder INTERFACE runorder_header)
set_target_properties(runorder_header PROPERTIES EXPORT_NAME header)
add_library(runorder::runorder ALIAS runorder)
add_library(runorder::header ALIAS runorder_header)

install(TARGETS runorder runorder_header EXPORT runorder
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES plugin/include/runorder.h TYPE INCLUDE)
install(EXPORT runorder NAMESPACE runorder:: FILE runorder-config.cmake DESTINATION ${cmake_dir})
write_basic_package_version_file(runorder-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/runorder-config-version.cmake DESTINATION ${cmake_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/share/runorder.pc.in runorder.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/runorder.pc DESTINATION ${pkgconfig_dir})

install(DIRECTORY conf/ DESTINATION ${data_dir}/examples)
install(DIRECTORY docs/ TYPE DOC)
runorder_man_page(runorder.conf.5 docs/configuration.md)

if(TARGET runorder_command)
  install(TARGETS runorder_command)
  install(FILES packaging/share/snapshot.schema.json DESTINATION ${data_dir})
  install(FILES packaging/share/runorder.bash RENAME runorder
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  runorder_man_page(runorder.1 docs/command.md COMMANDS_OF runorder_command)
endif()

if(TARGET runorder_pbs_cycle)
  install(TARGETS runorder_pbs_cycle)
  runorder_man_page(runorder-pbs-cycle.1 docs/openpbs.md)
endif()

if(TARGET priority_runorder)
  install(TARGETS priority_runorder DESTINATION ${RUNORDER_SLURM_PLUGIN_DIR})
endif()
