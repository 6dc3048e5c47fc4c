target_sources(tessera_clients PRIVATE
  batch.c contact_sheet.c inputs.c ledger.c packet.c recipe.c report.c scene_folder.c supervisor.c
  worker.c worker_process.c)
