target_sources(tessera_core PRIVATE
  call.c
  compare.c
)
