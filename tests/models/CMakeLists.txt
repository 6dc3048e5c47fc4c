add_library(model_fixtures STATIC document.c stage.c)
target_link_libraries(model_fixtures PUBLIC test_support PkgConfig::JANSSON)

set(names gltf_animation gltf_encodings gltf_geometry gltf_materials gltf_nodes gltf_refusals gltf_rendering staging exposure)
foreach(name ${names})
  tessera_test(${name})
  target_link_libraries(test_${name} PRIVATE model_fixtures)
endforeach()
target_link_libraries(test_gltf_encodings PRIVATE ${MESHOPTIMIZER_LIBRARY})
