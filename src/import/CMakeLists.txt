target_sources(tessera_core PRIVATE
    decimal.c import.c model_common.c origin.c patches.c ply.c ply_format.c
    ply_vertices.c polygon.c)
add_subdirectory(gltf)
add_subdirectory(model)
add_subdirectory(pbrt)
