target_sources(tessera_core PRIVATE
  aperture.c assets.c beam_maps.c bsdf_file.c bump_levels.c camera.c colours.c curves.c
  directives.c displaced_meshes.c displacement.c far_scene.c film.c graphics_state.c import_pbrt.c
  labels.c lens_file.c light_scaling.c lights.c loop_subdivision.c materials.c measurements.c
  media.c meshes.c methods.c motions.c names.c parameter.c realistic.c shapes.c spectrum.c
  statement.c tensor_file.c texture_folding.c textures.c tokenizer.c transforms.c
  volumes.c)
