target_sources(tessera_core PRIVATE checkpoint.c host_film.c layers.c sample_plan.c)
