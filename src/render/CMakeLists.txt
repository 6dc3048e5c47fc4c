target_sources(tessera_core PRIVATE stop_signal.c)
