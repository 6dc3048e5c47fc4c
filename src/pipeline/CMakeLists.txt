target_sources(tessera_core PRIVATE
  film_ledger.c frame_task.c meter.c pass_planner.c pipeline.c view_job.c
  view_silhouette.c)
