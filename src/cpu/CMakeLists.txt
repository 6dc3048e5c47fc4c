target_sources(tessera_core PRIVATE cpu_device.c filter.c filter_convolve.c filter_layer.c
  lesson.c trace.c)
target_link_libraries(tessera_core PUBLIC PkgConfig::KISSFFT)
# At -O2, GCC keeps the sums of the network's layers in memory.
set_source_files_properties(filter_layer.c TARGET_DIRECTORY tessera_core
  PROPERTIES COMPILE_OPTIONS -O3)
