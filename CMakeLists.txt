cmake_minimum_required(VERSION 3.22)
project(tessera VERSION 0.2.0 DESCRIPTION "A GPU path tracer" LANGUAGES C CXX)

option(TESSERA_CUDA "Build the CUDA back end when nvcc is found" ON)
option(TESSERA_TESTS "Build the tests" ON)
option(TESSERA_WERROR "Treat compiler warnings as errors" OFF)
option(TESSERA_CHECK_BOUNDS "Check the indices of the transport code, on both back ends" OFF)
set(TESSERA_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Compiler.cmake)
include(cmake/Libraries.cmake)
include(cmake/Cuda.cmake)

set(version_definitions TESSERA_VERSION="${PROJECT_VERSION}"
    TESSERA_BACK_ENDS="cpu$<$<BOOL:${TESSERA_HAS_CUDA}>:, cuda>")

# The library's objects, with every inner function in reach of the programs and the tests. Each
# folder adds its own sources and libraries.
add_library(tessera_core STATIC)
target_include_directories(tessera_core PUBLIC include src)
target_link_libraries(tessera_core PUBLIC Threads::Threads m)
set_target_properties(tessera_core PROPERTIES C_VISIBILITY_PRESET hidden)
foreach(folder base math kernel scene accel image import compile staging film device cpu pipeline
               api)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(cuda)
set_source_files_properties(src/api/entry.c PROPERTIES
  COMPILE_DEFINITIONS "${version_definitions}" COMPILE_OPTIONS "${any_processor_flags}")

# What the commands are made of. None of it is in libtessera.
add_library(tessera_clients STATIC)
target_link_libraries(tessera_clients PUBLIC tessera_core)
foreach(folder client batch bench regress cli)
  add_subdirectory(src/${folder})
endforeach()

include(cmake/Libtessera.cmake)
add_subdirectory(python)
if(SKBUILD) # A wheel holds nothing more.
  return()
endif()

add_subdirectory(examples)
add_subdirectory(tools/denoiser)
add_subdirectory(packaging)
add_subdirectory(benchmarks)

if(TESSERA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
