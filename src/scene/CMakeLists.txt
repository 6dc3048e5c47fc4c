target_sources(tessera_core PRIVATE
    animation.c deformer.c material.c mesh.c model_geometry.c rig.c scene.c)
