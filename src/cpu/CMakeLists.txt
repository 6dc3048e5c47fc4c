target_sources(tessera_core PRIVATE cpu_backend.c trace.c)
target_sources(tessera_core PRIVATE filter.c filter_convolve.c)
target_link_libraries(tessera_core PUBLIC PkgConfig::KISSFFT)
# At -O2, GCC keeps the sums of the network's layers in memory.
set_source_files_properties(filter.c TARGET_DIRECTORY tessera_core PROPERTIES COMPILE_OPTIONS -O3)
