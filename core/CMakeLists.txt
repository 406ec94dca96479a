find_library(CCTZ_LIBRARY cctz REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(runorder_core STATIC ${sources})
target_link_libraries(runorder_core PUBLIC Boost::headers runorder_fmt ${CCTZ_LIBRARY})
