target_sources(tessera_core PRIVATE
  binary_tree.c bins.c bvh.c collapse.c reinsertion.c spatial_split.c split.c)
