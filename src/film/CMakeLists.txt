target_sources(tessera_core PRIVATE cell_errors.c checkpoint.c host_film.c layers.c sample_plan.c)
