# The part of the adapter that needs nothing of Slurm's.
file(GLOB model_sources CONFIGURE_DEPENDS model/*.cpp)
add_library(runorder_slurm_model STATIC ${model_sources})
target_link_libraries(runorder_slurm_model PUBLIC runorder_host)

set(RUNORDER_SLURM_SOURCE "" CACHE PATH
    "The source of the Slurm release that will load priority_runorder.so")
set(RUNORDER_SLURM_BUILD "" CACHE PATH
    "Where that source was configured, if not in place. May be left empty")

set(slurm_source ${RUNORDER_SLURM_SOURCE})
if(NOT slurm_source AND EXISTS ${PROJECT_BINARY_DIR}/slurm-source/META)
  set(slurm_source ${PROJECT_BINARY_DIR}/slurm-source) # from fetch-slurm-headers
endif()
if(NOT slurm_source)
  message(STATUS "priority_runorder.so is left out: set RUNORDER_SLURM_SOURCE to build it")
  return()
endif()

include(slurm_headers.cmake)
runorder_use_slurm_headers(${slurm_source} "${RUNORDER_SLURM_BUILD}")

find_package(Threads REQUIRED)
file(GLOB daemon_sources CONFIGURE_DEPENDS daemon/*.cpp daemon/reading/*.cpp)
add_library(priority_runorder MODULE entry_points.cpp ${daemon_sources})
target_link_libraries(priority_runorder PRIVATE
                      runorder_slurm_model runorder_slurm_headers
                      Threads::Threads)
# Lazy, because sshare loads the plugin too and lacks slurmctld's functions.
target_link_options(priority_runorder PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,lazy)
set_target_properties(priority_runorder PROPERTIES
                      PREFIX "" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(TARGET runorder)
  add_dependencies(priority_runorder runorder)
endif()
