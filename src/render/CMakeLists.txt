target_sources(tessera_core PRIVATE
  checkpoint.c cluster.c film_ledger.c fingerprint.c host_film.c loaded_scene.c pass_planner.c
  prepass.c render.c render_frame.c render_options.c render_outputs.c report_stats.c
  report_timeline.c stop_signal.c)
target_sources(tessera_core PRIVATE backend.c frame_state.c schedule.c scheduler.c tile_grid.c)
