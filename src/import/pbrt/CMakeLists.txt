target_sources(tessera_core PRIVATE
  assets.c camera.c colours.c curves.c directives.c far_scene.c film.c graphics_state.c import_pbrt.c labels.c
  light_scaling.c lights.c loop_subdivision.c materials.c media.c meshes.c methods.c names.c
  parameter.c shapes.c spectrum.c statement.c texture_folding.c textures.c tokenizer.c transforms.c)
