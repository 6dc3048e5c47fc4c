target_sources(tessera_core PRIVATE exposure.c framing.c staging.c studio.c surroundings.c survey.c)
