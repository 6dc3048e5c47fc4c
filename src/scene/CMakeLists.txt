target_sources(tessera_core PRIVATE material_default.c matrix.c scene.c)
add_subdirectory(staging)
