target_sources(tessera_core PRIVATE
  binary_tree.c bins.c bvh.c collapse.c object_split.c partition.c spatial_split.c wide_node.c)
