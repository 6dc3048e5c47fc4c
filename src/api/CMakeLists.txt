target_sources(tessera_core PRIVATE
  call.c
  compare.c
  context.c
  entry.c
  environment.c
  frame.c
  frame_layers.c
  poses_read.c
  poses_write.c
  scene.c scene_arrays.c
  sequence.c
  staged_scene.c
  view.c
)
