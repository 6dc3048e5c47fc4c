# What is installed, and the packages that hold it. The man page and the bash completion are printed
# from the tables of commands and options, so they always agree with --help.
include(GNUInstallDirs)

set(programs tessera)
if(TARGET tessera-mpi)
  list(APPEND programs tessera-mpi)
endif()
add_custom_target(programs DEPENDS ${programs})

foreach(tool man_page option_list)
  add_executable(${tool} ${tool}.c)
  target_link_libraries(${tool} PRIVATE tessera_cli)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_compile_definitions(man_page PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")

set(manual ${CMAKE_CURRENT_BINARY_DIR}/tessera.1)
add_custom_command(OUTPUT ${manual} COMMAND man_page > ${manual} DEPENDS man_page VERBATIM)
set(template ${CMAKE_CURRENT_SOURCE_DIR}/completion.bash)
set(completion ${CMAKE_CURRENT_BINARY_DIR}/tessera.bash)
add_custom_command(OUTPUT ${completion}
  COMMAND ${CMAKE_COMMAND} -DLISTER=$<TARGET_FILE:option_list> -DTEMPLATE=${template}
          -DOUTPUT=${completion} -P ${CMAKE_CURRENT_SOURCE_DIR}/fill_completion.cmake
  DEPENDS option_list ${template} fill_completion.cmake VERBATIM)
add_custom_target(manuals ALL DEPENDS ${manual} ${completion})

include(InstallLibrary.cmake)
install(TARGETS ${programs})
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME tessera)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/tessera)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME tessera-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The tessera project")
set(CPACK_PACKAGE_DESCRIPTION
    "tessera renders pbrt-v4, glTF and model files on NVIDIA GPUs or on the CPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(TARGET assimp_reader) # It is inside the library, where dpkg-shlibdeps does not look.
  string(REGEX MATCH "^[0-9]+" assimp_major ${ASSIMP_VERSION})
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libassimp${assimp_major})
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, openmpi-bin")
include(CPack)
