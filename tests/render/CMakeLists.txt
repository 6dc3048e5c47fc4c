tessera_test(develop)
tessera_test(schedule)
tessera_test(scheduler)
tessera_test(backend frames.c)
tessera_test(devices_agree frames.c)

# Between them, these scenes take the smallest and the largest build of the trace kernel.
foreach(scene cornell-box many-lights materials)
  add_test(NAME backend_cuda_${scene} COMMAND test_backend cuda ${scene}.pbrt)
  set_tests_properties(backend_cuda_${scene} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
