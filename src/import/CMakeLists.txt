target_sources(tessera_core PRIVATE
    decimal.c import.c origin.c patches.c ply.c ply_contents.c ply_format.c polygon.c
    text.c)
add_subdirectory(gltf)
add_subdirectory(model)
add_subdirectory(pbrt)
