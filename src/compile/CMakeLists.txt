target_sources(tessera_core PRIVATE
  cover.c curves.c dim_triangles.c environment.c far_lights.c features.c geometry.c layout.c light_tree.c
  majorants.c near_lights.c scene_part.c trace_settings.c trees.c world.c)
add_subdirectory(material)
