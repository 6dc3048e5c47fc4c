# Installs libtessera, its header, and what pkg-config and find_package need to use them.
include(CMakePackageConfigHelpers)

# Appends to `static_flags` what links `library`, which is a target, a file or a name. Our own
# archives and CUDA's are inside libtessera.a already.
function(append_link_flags library)
  if(library MATCHES "^(::@|tessera_|CUDA::)")
    return()
  elseif(TARGET ${library})
    get_target_property(type ${library} TYPE)
    get_target_property(parts ${library} INTERFACE_LINK_LIBRARIES)
    if(NOT parts)
      set(parts "")
    endif()
    if(NOT type STREQUAL INTERFACE_LIBRARY)
      get_target_property(file ${library} LOCATION)
      list(PREPEND parts ${file})
    endif()
    foreach(part ${parts})
      append_link_flags(${part})
    endforeach()
  elseif(library MATCHES "^(/.*)/lib([^/]+)\\.(so|a)$")
    if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND static_flags -L${CMAKE_MATCH_1})
    endif()
    list(APPEND static_flags -l${CMAKE_MATCH_2})
  elseif(library MATCHES "^[-/]")
    list(APPEND static_flags ${library})
  elseif(NOT library MATCHES "^\\$<")
    list(APPEND static_flags -l${library})
  endif()
  set(static_flags ${static_flags} PARENT_SCOPE)
endfunction()

set(static_flags "")
foreach(library ${core_libraries} stdc++)
  append_link_flags(${library})
endforeach()
if(TESSERA_HAS_CUDA)
  list(APPEND static_flags -lrt -Wl,-rpath,${CUDAToolkit_LIBRARY_DIR}) # Where cuFFT is.
endif()
list(REMOVE_DUPLICATES static_flags)
list(JOIN static_flags " " static_flags_text)

set_target_properties(tessera_shared PROPERTIES EXPORT_NAME tessera)
install(TARGETS tessera_shared EXPORT tessera-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${static_library} TYPE LIB)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/tessera TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/tessera)

# Both descriptions find the rest from where they lie, so an installation can be moved.
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
configure_file(tessera.pc.in tessera.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tessera.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tessera)
configure_package_config_file(tessera-config.cmake.in tessera-config.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(tessera-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT tessera-targets NAMESPACE tessera:: DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tessera-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/tessera-config-version.cmake
        DESTINATION ${package_folder})
