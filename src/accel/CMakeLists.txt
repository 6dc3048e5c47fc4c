target_sources(tessera_core PRIVATE
  binary_tree.c bins.c bvh.c cluster.c collapse.c object_split.c reinsertion.c
  spatial_split.c split.c wide_node.c)
