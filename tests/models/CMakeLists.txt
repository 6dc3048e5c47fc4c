add_library(model_fixtures STATIC document.c stage.c)
target_link_libraries(model_fixtures PUBLIC test_support PkgConfig::JANSSON)

set(names gltf_animation gltf_encodings gltf_geometry gltf_materials gltf_nodes gltf_refusals gltf_rendering staging exposure)
foreach(name ${names})
  tessera_test(${name})
  target_link_libraries(test_${name} PRIVATE model_fixtures)
endforeach()
target_link_libraries(test_gltf_encodings PRIVATE ${MESHOPTIMIZER_LIBRARY})

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
foreach(device cpu cuda)
  add_test(NAME models_${device} COMMAND Python3::Interpreter -B
           ${CMAKE_CURRENT_SOURCE_DIR}/test_devices.py $<TARGET_FILE:tessera> ${device})
  set_tests_properties(models_${device} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
