target_sources(tessera_core PRIVATE material_default.c matrix.c scene.c trace_settings.c)
add_subdirectory(staging)
add_subdirectory(compile)
