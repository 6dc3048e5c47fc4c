foreach(name buffer_pool checkpoint_file develop fair_lock pass_planner schedule scheduler)
  tessera_test(${name})
endforeach()
foreach(name adaptive backend devices_agree light_unit pipeline)
  tessera_test(${name} frames.c)
endforeach()

function(gpu_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Between them, these scenes take the smallest and the largest build of the trace kernel.
foreach(scene cornell-box many-lights materials)
  gpu_test(backend_cuda_${scene} test_backend cuda ${scene}.pbrt)
endforeach()
gpu_test(adaptive_cuda test_adaptive cuda)
gpu_test(light_unit_cuda test_light_unit cuda)
gpu_test(pipeline_cuda test_pipeline cuda)
