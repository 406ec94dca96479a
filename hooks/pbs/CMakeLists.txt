find_package(Boost 1.66 REQUIRED COMPONENTS program_options)

# All but main(): `runorder snapshot pbs` reads a server through the same code.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(runorder_pbs STATIC ${sources})
target_link_libraries(runorder_pbs PUBLIC runorder_host runorder_fmt)

add_executable(runorder_pbs_cycle main.cpp)
set_target_properties(runorder_pbs_cycle PROPERTIES OUTPUT_NAME runorder-pbs-cycle)
target_link_libraries(runorder_pbs_cycle PRIVATE runorder_pbs Boost::program_options)
