target_sources(tessera_clients PRIVATE
  busy_time.c conveyor.c conveyor_plan.c frame_files.c job_options.c job_record.c job_reports.c
  messages.c renderer.c)
# src/render and image/gate.c use these.
target_sources(tessera_core PRIVATE options.c progress.c stop_signal.c)
