target_sources(tessera_core PRIVATE
  device.c frame_job.c frame_state.c learner.c run_list.c schedule.c scheduler.c tile_grid.c upload.c)
