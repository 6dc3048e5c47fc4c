target_sources(tessera_core PRIVATE
    accessor.c animation.c buffer.c camera.c compression.c container.c deformation.c draco.cpp
    extensions.c gltf.c hierarchy.c image.c item.c light.c lining.c material.c meshopt_khr.c
    placement.c primitive.c recentre.c texture.c uri.c vertices.c)
target_include_directories(tessera_core SYSTEM PRIVATE ${MESHOPTIMIZER_INCLUDE_DIR})
target_link_libraries(tessera_core PRIVATE PkgConfig::DRACO ${MESHOPTIMIZER_LIBRARY})
