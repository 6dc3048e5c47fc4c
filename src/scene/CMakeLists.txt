target_sources(tessera_core PRIVATE material_default.c matrix.c scene.c trace_settings.c)
add_subdirectory(staging)
add_subdirectory(compile)
target_sources(
  tessera_core PRIVATE material.c material_albedo.c material_coat.c material_inputs.c
                       material_tables.c material_walk.c)
