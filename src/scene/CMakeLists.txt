target_sources(tessera_core PRIVATE
    animation.c deformer.c material_default.c model_geometry.c rig.c scene.c)
