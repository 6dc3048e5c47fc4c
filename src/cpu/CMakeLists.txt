target_sources(tessera_core PRIVATE cpu_backend.c trace.c)
