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
  return()
endif()

# With this folder on PYTHONPATH, `import tessera` takes the sources and this build.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tessera ${CMAKE_CURRENT_BINARY_DIR}/tessera SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tessera_native/__init__.py ${native}/__init__.py
     SYMBOLIC)
foreach(name tessera libtessera.so)
  file(CREATE_LINK ../../${name} ${native}/${name} SYMBOLIC)
endforeach()
