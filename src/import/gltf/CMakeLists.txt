target_sources(tessera_core PRIVATE
    accessor.c animation.c buffer.c camera.c container.c deformation.c extensions.c gltf.c
    hierarchy.c image.c item.c light.c material.c placement.c primitive.c texture.c uri.c vertices.c)
