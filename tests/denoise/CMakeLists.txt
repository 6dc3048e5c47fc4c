# Every test is built once for each device.
foreach(name denoise_exact denoise_safety)
  tessera_test(${name} pictures.c device_cpu.c)
  if(TESSERA_HAS_CUDA)
    add_executable(test_${name}_cuda test_${name}.c pictures.c device_cuda.cu)
    target_include_directories(test_${name}_cuda PRIVATE ${PROJECT_SOURCE_DIR}/cuda)
    target_link_libraries(test_${name}_cuda PRIVATE test_support)
    set_target_properties(test_${name}_cuda PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name}_cuda COMMAND test_${name}_cuda)
    set_tests_properties(${name}_cuda PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endforeach()
