target_sources(tessera_core PRIVATE material_default.c scene.c)
