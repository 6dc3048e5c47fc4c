# Puts the library and the command into the package tessera_native, with the name of their cuFFT.
set(cufft_name "")
if(TESSERA_HAS_CUDA)
  find_file(CUFFT_HEADER cufft.h HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
  file(STRINGS ${CUFFT_HEADER} definition REGEX "^#define CUFFT_VER_MAJOR")
  string(REGEX MATCH "[0-9]+" major "${definition}")
  set(cufft_name libcufft.so.${major})
endif()
set(native ${CMAKE_CURRENT_BINARY_DIR}/tessera_native)
file(CONFIGURE OUTPUT ${native}/cufft_name.txt CONTENT "${cufft_name}")

if(SKBUILD)
  # A wheel cannot hold links, so the file has no version in its name.
  set_property(TARGET tessera_shared PROPERTY VERSION)
  set_property(TARGET tessera_shared PROPERTY SOVERSION)
  install(TARGETS tessera tessera_shared RUNTIME DESTINATION tessera_native
          LIBRARY DESTINATION tessera_native)
  install(FILES ${native}/cufft_name.txt DESTINATION tessera_native)

  # Only the reader inside the library links Assimp, and a wheel's repair cannot see that far.
  if(TARGET assimp_reader)
    find_library(ASSIMP_LIBRARY assimp HINTS ${ASSIMP_LIBRARY_DIRS} REQUIRED)
    file(REAL_PATH ${ASSIMP_LIBRARY} assimp)
    execute_process(COMMAND ${CMAKE_OBJDUMP} --private-headers ${assimp} OUTPUT_VARIABLE headers
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "SONAME +([^\n]+)" soname "${headers}")
    install(FILES ${assimp} DESTINATION tessera_native RENAME ${CMAKE_MATCH_1})
    set_source_files_properties(../src/import/model/child.c TARGET_DIRECTORY tessera_core
                                PROPERTIES COMPILE_DEFINITIONS CHILD_LIBRARIES_ARE_BESIDE_US)
  endif()
  return()
endif()

# With this folder on PYTHONPATH, `import tessera` takes the sources and this build.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tessera ${CMAKE_CURRENT_BINARY_DIR}/tessera SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tessera_native/__init__.py ${native}/__init__.py
     SYMBOLIC)
foreach(name tessera libtessera.so)
  file(CREATE_LINK ../../${name} ${native}/${name} SYMBOLIC)
endforeach()
