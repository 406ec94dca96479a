find_library(LIBCONFIG_LIBRARY config++ REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(runorder_config STATIC ${sources})
target_link_libraries(runorder_config PUBLIC runorder_core PRIVATE ${LIBCONFIG_LIBRARY})
