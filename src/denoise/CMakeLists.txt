target_sources(tessera_core PRIVATE denoise.c)
