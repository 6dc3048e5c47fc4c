tessera_test(bvh_structure shapes.c)
tessera_test(bvh_traversal shapes.c)
