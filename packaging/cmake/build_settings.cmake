# Compiler settings for every target of the project.

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include_directories(${PROJECT_SOURCE_DIR})

# Fused multiply-add would round differently from machine to machine, and so change the order.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
# At -O3, GCC 12 sees an overlap in `"text" + std::string` that is not there (GCC bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_FLAGS_RELEASE MATCHES "-O3")
  add_compile_options(-Wno-restrict)
endif()
if(RUNORDER_WERROR)
  add_compile_options(-Werror)
endif()
if(RUNORDER_SANITIZE)
  add_compile_options(-fsanitize=${RUNORDER_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RUNORDER_SANITIZE})
endif()

find_package(Boost 1.66 REQUIRED)

# A hidden copy of our own, so that no shared one ends up in the host daemon.
find_path(FMT_INCLUDE_DIR fmt/core.h REQUIRED)
add_library(runorder_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt_once.cpp)
target_include_directories(runorder_fmt SYSTEM PUBLIC ${FMT_INCLUDE_DIR})
