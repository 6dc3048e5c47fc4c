target_sources(tessera_core PRIVATE
  backend.c cluster.c film_ledger.c fingerprint.c loaded_scene.c prepass.c render.c
  render_frame.c render_options.c render_outputs.c report_stats.c report_timeline.c)
