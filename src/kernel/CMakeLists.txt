target_sources(tessera_core PRIVATE filter/denoise.c)
