find_program(SCDOC scdoc)
if(NOT SCDOC)
  message(WARNING "There is no scdoc, so no manual pages will be built.")
endif()

# runorder_man_page(PAGE.SECTION MARKDOWN [COMMANDS_OF target])
# A manual page made from a page of docs/, and from a program's --help, so that they cannot differ.
function(runorder_man_page page markdown)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" COMMANDS_OF "")
  if(NOT SCDOC)
    return()
  endif()
  if(arg_COMMANDS_OF AND NOT CMAKE_CROSSCOMPILING)
    set(program $<TARGET_FILE:${arg_COMMANDS_OF}>)
  endif()
  set(tools ${PROJECT_SOURCE_DIR}/packaging/man)
  set(output ${PROJECT_BINARY_DIR}/man/${page})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/man
    COMMAND bash ${tools}/make_scdoc.sh ${tools}/${page}.scd ${PROJECT_SOURCE_DIR}/${markdown}
            ${program} > ${output}.scd
    COMMAND ${SCDOC} < ${output}.scd > ${output}
    DEPENDS ${tools}/make_scdoc.sh ${tools}/${page}.scd ${markdown} ${arg_COMMANDS_OF}
    VERBATIM)
  add_custom_target(${page}.page ALL DEPENDS ${output})
  string(REGEX MATCH "[0-9]$" section ${page})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endfunction()
