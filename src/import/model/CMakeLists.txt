target_sources(tessera_core PRIVATE
    assimp.c child.c cut_off.c import_model.c material.c model.c mtl.c obj.c obj_meshes.c off.c
    picture.c placement.c ply_model.c recentre.c stl.c twins.c)

option(TESSERA_ASSIMP "Read FBX, Collada, 3MF and OFF when Assimp is found" ON)
if(TESSERA_ASSIMP)
  pkg_check_modules(ASSIMP IMPORTED_TARGET GLOBAL assimp>=5.2)
endif()
if(NOT TESSERA_ASSIMP OR NOT ASSIMP_FOUND)
  message(STATUS "Building without Assimp: FBX, Collada, 3MF and OFF are not read")
  return()
endif()

# Only this program links Assimp. The library carries it as data, so it is never installed.
add_executable(assimp_reader assimp_reader.c)
target_include_directories(assimp_reader PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(assimp_reader PRIVATE PkgConfig::ASSIMP m)
target_compile_options(assimp_reader PRIVATE -fno-sanitize=all) # A sanitizer would pass its cap on memory.
target_link_options(assimp_reader PRIVATE -fno-sanitize=all -s)
set_target_properties(assimp_reader PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(reader ${CMAKE_CURRENT_BINARY_DIR}/assimp_reader)
add_dependencies(tessera_core assimp_reader)
set_source_files_properties(assimp.c TARGET_DIRECTORY tessera_core PROPERTIES
  COMPILE_DEFINITIONS ASSIMP_READER_PATH="${reader}" OBJECT_DEPENDS ${reader})
