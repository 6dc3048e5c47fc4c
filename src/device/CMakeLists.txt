target_sources(tessera_core PRIVATE backend.c frame_state.c schedule.c scheduler.c tile_grid.c)
