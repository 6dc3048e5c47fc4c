target_sources(tessera_clients PRIVATE job_options.c messages.c renderer.c)
# src/render and image/gate.c use these.
target_sources(tessera_core PRIVATE options.c progress.c stop_signal.c)
