# Most of the time of compiling or linting a file goes to the headers that its neighbours include
# too. runorder_join_sources(FOLDER) makes one translation unit of each folder of each target below
# FOLDER. The code need not allow for it: files that clash when joined are taken one by one.
function(runorder_join_sources folder)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    list(LENGTH sources count)
    if(count LESS 2)
      continue()
    endif()
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      cmake_path(GET source PARENT_PATH group)
      file(RELATIVE_PATH group ${PROJECT_SOURCE_DIR} ${group})
      # The core's sub-folders share nearly all their headers.
      string(REGEX REPLACE "^(core/[^/]+)/.*" "\\1" group ${group})
      string(MAKE_C_IDENTIFIER ${group} group)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    set(launcher ${PROJECT_SOURCE_DIR}/.ci/compile_joined ${CMAKE_CXX_COMPILER_LAUNCHER})
    set_target_properties(${target} PROPERTIES
                          UNITY_BUILD ON UNITY_BUILD_MODE GROUP CXX_COMPILER_LAUNCHER "${launcher}")
    target_compile_options(${target} PRIVATE
                           $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage -Wno-shadow -Wshadow=local>)
  endforeach()

  get_property(children DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    runorder_join_sources(${child})
  endforeach()
endfunction()
