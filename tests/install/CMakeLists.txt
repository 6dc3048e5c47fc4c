# Sanitizers change nothing about what is installed, and nobody packages such a build.
if(TESSERA_SANITIZE)
  return()
endif()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(environment SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND}
                CPACK=${CMAKE_CPACK_COMMAND} CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER}
                PYTHONDONTWRITEBYTECODE=1)
foreach(name packages library manuals wheel)
  add_test(NAME install_${name} COMMAND Python3::Interpreter -m unittest --verbose test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(install_${name} PROPERTIES ENVIRONMENT "${environment}"
                       LABELS install SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
# It builds the whole project again, so it starts first.
set_tests_properties(install_wheel PROPERTIES COST 1000)
