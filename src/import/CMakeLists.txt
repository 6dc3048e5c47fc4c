target_sources(tessera_core PRIVATE
    asset_finder.c decimal.c import.c nanovdb_convert.c nanovdb_open.c origin.c patches.c ply.c ply_contents.c
    ply_format.c polygon.c text.c texture_source.c)
add_subdirectory(gltf)
add_subdirectory(model)
add_subdirectory(pbrt)
