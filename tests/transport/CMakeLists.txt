tessera_test(sampler)
tessera_test(medium)
tessera_test(sphere_map)

add_library(transport_world STATIC world.c ../pbrt/imported.c)
target_link_libraries(transport_world PUBLIC test_support)
foreach(name light_sampling light_tree paths furnace instancing first_surface checked_indices)
  tessera_test(${name})
  target_link_libraries(test_${name} PRIVATE transport_world)
endforeach()

if(TESSERA_HAS_CUDA)
  add_executable(test_philox_cuda test_philox_cuda.cu philox_cpu.c)
  target_link_libraries(test_philox_cuda PRIVATE test_support)
  set_target_properties(test_philox_cuda PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME philox_cuda COMMAND test_philox_cuda)
  set_tests_properties(philox_cuda PROPERTIES SKIP_RETURN_CODE 77)
endif()

tessera_test(portals ../device/frames.c)
add_test(NAME portals_cuda COMMAND test_portals cuda)
set_tests_properties(portals_cuda PROPERTIES SKIP_RETURN_CODE 77)

tessera_test(model_transport ../device/frames.c)
add_test(NAME model_transport_cuda COMMAND test_model_transport cuda)
set_tests_properties(model_transport_cuda PROPERTIES SKIP_RETURN_CODE 77)

tessera_test(subsurface ../device/frames.c)
add_test(NAME subsurface_cuda COMMAND test_subsurface cuda)
set_tests_properties(subsurface_cuda PROPERTIES SKIP_RETURN_CODE 77)
