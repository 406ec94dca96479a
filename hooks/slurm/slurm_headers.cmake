# Defines runorder_slurm_headers for a Slurm source tree. A configured tree has the settings that
# slurmctld was built with; for a bare one, those of a release build stand in.
function(runorder_use_slurm_headers source configured)
  if(NOT EXISTS ${source}/META OR NOT EXISTS ${source}/src/slurmctld/slurmctld.h)
    message(FATAL_ERROR "${source} is not Slurm's source: set RUNORDER_SLURM_SOURCE to the folder "
                        "that holds META and src/slurmctld")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source}/META)
  file(READ ${source}/META meta)
  foreach(part Major Minor Micro)
    string(REGEX MATCH "${part}:[ \t]*([0-9]+)" found "${meta}")
    set(${part} ${CMAKE_MATCH_1})
  endforeach()
  message(STATUS "priority_runorder.so is for Slurm ${Major}.${Minor}.${Micro}")

  if(NOT configured AND EXISTS ${source}/config.h)
    set(configured ${source})
  endif()
  if(NOT configured)
    set(configured ${CMAKE_CURRENT_BINARY_DIR}/slurm-config)
    math(EXPR number "(${Major} << 16) + (${Minor} << 8) + ${Micro}" OUTPUT_FORMAT HEXADECIMAL)
    file(READ ${source}/slurm/slurm_version.h.in version_header)
    string(REPLACE "#undef SLURM_VERSION_NUMBER" "#define SLURM_VERSION_NUMBER ${number}"
           version_header "${version_header}")
    file(CONFIGURE OUTPUT ${configured}/slurm/slurm_version.h CONTENT "${version_header}" @ONLY)
    file(CONFIGURE OUTPUT ${configured}/config.h CONTENT "#ifndef NDEBUG\n#define NDEBUG 1\n#endif\n")
  endif()

  add_library(runorder_slurm_headers INTERFACE)
  target_include_directories(runorder_slurm_headers SYSTEM INTERFACE ${configured} ${source})
  target_compile_options(runorder_slurm_headers INTERFACE
                         $<$<CXX_COMPILER_ID:Clang>:-Wno-reserved-user-defined-literal>)
endfunction()
