target_sources(tessera_core PRIVATE albedo.c coat.c inputs.c material.c measured.c subsurface.c tables.c walk.c)
