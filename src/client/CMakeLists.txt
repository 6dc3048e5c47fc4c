target_sources(tessera_clients PRIVATE
  busy_time.c
  conveyor.c
  conveyor_plan.c
  frame_files.c
  job_options.c
  job_record.c
  job_reports.c
  messages.c
  options.c
  progress.c
  renderer.c
  stop_signal.c
)
