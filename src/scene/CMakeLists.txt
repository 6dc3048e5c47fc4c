target_sources(tessera_core PRIVATE
  animation.c deformer.c lens.c material.c mesh.c model_geometry.c motion.c rig.c scene.c voxels.c)
