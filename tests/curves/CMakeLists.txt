tessera_test(hair)
target_link_libraries(test_hair PRIVATE material_fixture)
tessera_test(curves)
target_link_libraries(test_curves PRIVATE transport_world)
