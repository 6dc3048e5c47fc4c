# libtessera.so and libtessera.a, from the objects of tessera_core. Both define no global name but
# the header's, so they can share a program with any other library, another CUDA runtime included.

# Descriptors carry their size, so a release that only adds keeps the soname.
add_library(tessera_shared SHARED $<TARGET_OBJECTS:tessera_core>)
add_library(tessera::tessera ALIAS tessera_shared)
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(tessera_shared PROPERTIES OUTPUT_NAME tessera LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})
target_include_directories(tessera_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tessera_shared PRIVATE tessera_core)
target_link_options(tessera_shared PRIVATE LINKER:--version-script=${exports})
if(NOT TESSERA_SANITIZE) # Clang leaves a sanitizer's runtime to the program.
  target_link_options(tessera_shared PRIVATE LINKER:--no-undefined)
endif()

# An archive ignores visibility. So the objects are first linked into one, with the archives that
# they need, and then its other names are made local.
set(own_archives tessera_core)
get_target_property(core_libraries tessera_core LINK_LIBRARIES)
foreach(library ${core_libraries})
  if(library MATCHES "^tessera_")
    get_target_property(type ${library} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      list(APPEND own_archives ${library})
    endif()
  endif()
endforeach()
list(TRANSFORM own_archives REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE own_files)
if(TESSERA_HAS_CUDA)
  set(cuda_runtime -L${CUDAToolkit_LIBRARY_DIR} -l:libcudadevrt.a -l:libcudart_static.a)
endif()

set(static_library ${PROJECT_BINARY_DIR}/libtessera.a)
add_custom_command(OUTPUT ${static_library}
  COMMAND ${CMAKE_LINKER} --relocatable -d --force-group-allocation -o tessera.o
          --whole-archive ${own_files} --no-whole-archive ${cuda_runtime}
  # CUDA's headers define unique symbols, which objcopy makes local only once they are weak.
  COMMAND ${CMAKE_NM} --defined-only --extern-only --just-symbols tessera.o
          | grep -v ^tessera_ > inner-names.txt
  COMMAND ${CMAKE_OBJCOPY} --weaken-symbols=inner-names.txt tessera.o
  COMMAND ${CMAKE_OBJCOPY} --localize-symbols=inner-names.txt tessera.o
  COMMAND ${CMAKE_AR} rcs ${static_library} tessera.o
  COMMAND ${CMAKE_COMMAND} -E rm tessera.o inner-names.txt
  DEPENDS ${own_archives} COMMENT "Linking libtessera.a" VERBATIM)
add_custom_target(tessera_static ALL DEPENDS ${static_library})
