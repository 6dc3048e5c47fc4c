tessera_test(bias)
tessera_test(suite_file)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
foreach(name compare regress)
  add_test(NAME cli_${name} COMMAND Python3::Interpreter -m unittest --verbose test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST cli_${name} PROPERTY ENVIRONMENT TESSERA=$<TARGET_FILE:tessera>
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli PYTHONDONTWRITEBYTECODE=1)
endforeach()

# The project's own scenes, against the same references on each device.
foreach(device cpu cuda)
  add_test(NAME suite_${device} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-suite
           $<TARGET_FILE:tessera> ${device} ${PROJECT_BINARY_DIR}/reports/suite-${device})
  set_tests_properties(suite_${device} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
