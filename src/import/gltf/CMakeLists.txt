target_sources(tessera_core PRIVATE
    accessor.c buffer.c camera.c container.c extensions.c gltf.c hierarchy.c image.c item.c light.c
    material.c placement.c primitive.c skin.c texture.c uri.c vertices.c)
