target_sources(tessera_core PRIVATE cpu_backend.c trace.c)
target_sources(tessera_core PRIVATE filter.c filter_convolve.c)
target_link_libraries(tessera_core PUBLIC PkgConfig::KISSFFT)
