tessera_test(bvh_structure shapes.c)
