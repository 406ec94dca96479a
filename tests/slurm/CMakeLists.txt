add_library(runorder_slurm_cluster STATIC
            cluster/cluster.cpp cluster/cluster_start.cpp cluster/daemon.cpp cluster/sandbox.cpp)
target_link_libraries(runorder_slurm_cluster PUBLIC runorder_test_support)
target_compile_options(runorder_slurm_cluster PRIVATE -O0)
target_compile_definitions(runorder_slurm_cluster PRIVATE
                           RUNORDER_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")

file(GLOB live_sources CONFIGURE_DEPENDS live/*.cpp)
runorder_add_test(slurm_live_test SOURCES ${live_sources} LIBRARIES runorder_slurm_cluster
                  LABELS optimised)
add_dependencies(slurm_live_test runorder_command)
# Long, and mostly waiting, so it should start first and leave the processors to the others.
set_tests_properties(slurm_live_test PROPERTIES COST 100)
if(TARGET priority_runorder)
  add_dependencies(slurm_live_test priority_runorder)
endif()

file(GLOB model_sources CONFIGURE_DEPENDS model/*.cpp)
runorder_add_test(slurm_model_test SOURCES ${model_sources}
                  LIBRARIES runorder_slurm_model runorder_harness runorder_test_support)
add_dependencies(slurm_model_test runorder)

if(NOT TARGET priority_runorder)
  return()
endif()

add_executable(slurm_demo demo.cpp)
set(tools slurm_demo)

find_library(SLURM_LIBRARY slurmfull PATH_SUFFIXES slurm-wlm slurm)
if(SLURM_LIBRARY)
  add_library(slurm_lock_timer MODULE speed/lock_timer.cpp)
  target_link_libraries(slurm_lock_timer PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(slurm_lock_timer PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
  add_executable(slurm_speed speed/main.cpp speed/timed_cluster.cpp)
  target_link_libraries(slurm_speed PRIVATE runorder_slurm_headers ${SLURM_LIBRARY})
  target_compile_definitions(slurm_speed PRIVATE
                             RUNORDER_LOCK_TIMER="$<TARGET_FILE:slurm_lock_timer>")
  add_dependencies(slurm_speed slurm_lock_timer)
  list(APPEND tools slurm_speed)
endif()

foreach(tool IN LISTS tools)
  target_link_libraries(${tool} PRIVATE runorder_slurm_cluster)
  target_compile_options(${tool} PRIVATE -O0)
  add_dependencies(${tool} priority_runorder runorder_command)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()
