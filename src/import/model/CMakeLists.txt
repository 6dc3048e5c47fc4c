option(TESSERA_ASSIMP "Read OBJ, FBX, STL, PLY and Collada when Assimp is found" ON)
if(TESSERA_ASSIMP)
  pkg_check_modules(ASSIMP IMPORTED_TARGET GLOBAL assimp>=5.2)
endif()

if(TESSERA_ASSIMP AND ASSIMP_FOUND)
  target_sources(tessera_core PRIVATE
      asset.c claims.c conversion.c material.c mesh.c model.c node.c picture.c relief.c source.c
      transparency.c)
  target_link_libraries(tessera_core PRIVATE PkgConfig::ASSIMP)
else()
  message(STATUS "Building without Assimp: only pbrt and glTF scenes are read")
  target_sources(tessera_core PRIVATE without_assimp.c)
endif()
