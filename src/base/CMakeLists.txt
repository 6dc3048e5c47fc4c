target_sources(tessera_core PRIVATE
  clock.c error.c input_log.c input_file.c json.c markup.c memory.c name_table.c
  named_list.c
  output_file.c output_guard.c parallel.c path.c path_walk.c thread.c warnings.c)
target_link_libraries(tessera_core PUBLIC ZLIB::ZLIB PkgConfig::DEFLATE PkgConfig::JANSSON)
