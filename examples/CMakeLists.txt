# Copy this folder anywhere, then: cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(tessera_examples C)

if(NOT TARGET tessera::tessera)
  find_package(tessera 0.2 REQUIRED)
endif()
set(TESSERA_LIBRARY tessera::tessera CACHE STRING "tessera::tessera, or tessera::static")

foreach(name render_file render_orbit)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE ${TESSERA_LIBRARY})
endforeach()
