target_sources(tessera_core PRIVATE
  compiled_scene.c far_lights.c geometry.c layout.c light_tree.c near_lights.c trace_settings.c
  trees.c)
add_subdirectory(material)
