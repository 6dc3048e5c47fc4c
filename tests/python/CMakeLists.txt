# Python cannot load a library that was built for a sanitizer.
if(TESSERA_SANITIZE)
  return()
endif()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
foreach(python ${Python3_EXECUTABLE} /usr/bin/python3)
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE lacks_numpy ERROR_QUIET)
  if(NOT lacks_numpy)
    set(python_with_numpy ${python})
    break()
  endif()
endforeach()
if(NOT python_with_numpy)
  message(STATUS "No Python has numpy, so the Python package is not tested")
  return()
endif()

set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python CC=${CMAKE_C_COMPILER}
                PYTHONDONTWRITEBYTECODE=1)
foreach(name declarations frames streams manners manual)
  add_test(NAME python_${name} COMMAND ${python_with_numpy} -m unittest --verbose test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python_${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
