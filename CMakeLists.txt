cmake_minimum_required(VERSION 3.22)
project(tessera VERSION 0.1.0 DESCRIPTION "A tiled GPU path tracer" LANGUAGES C)

option(TESSERA_CUDA "Build the CUDA back end when nvcc is found" ON)
option(TESSERA_TESTS "Build the tests" ON)
option(TESSERA_WERROR "Treat compiler warnings as errors" OFF)
set(TESSERA_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Compiler.cmake)
include(cmake/Libraries.cmake)
include(cmake/Cuda.cmake)

# Everything but the command line. Each folder adds its own sources and libraries.
add_library(tessera_core STATIC)
target_include_directories(tessera_core PUBLIC include src)
target_link_libraries(tessera_core PUBLIC OpenMP::OpenMP_C Threads::Threads m)
foreach(folder base math kernel scene accel image import compile staging film device cpu pipeline
               api render bench regress cli)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(cuda)
add_subdirectory(tools/denoiser)
add_subdirectory(packaging)
add_subdirectory(benchmarks)

if(TESSERA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
