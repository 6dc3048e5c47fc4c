add_library(material_fixture STATIC fixture.c samples.c)
target_link_libraries(material_fixture PUBLIC test_support)

tessera_test(layered reference_walk.c)
foreach(name bsdf_energy bsdf_sampling materials_prepare measured rare_lobes shading_normal textures)
  tessera_test(${name})
  target_link_libraries(test_${name} PRIVATE material_fixture)
endforeach()
target_link_libraries(test_layered PRIVATE material_fixture)
