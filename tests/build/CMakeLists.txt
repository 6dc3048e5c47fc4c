# Sanitizers change nothing about the build's own logic.
if(TESSERA_SANITIZE)
  return()
endif()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(environment SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND}
                PYTHONDONTWRITEBYTECODE=1)
foreach(target core clients)
  file(GENERATE OUTPUT ${target}-objects.txt
       CONTENT "$<JOIN:$<TARGET_OBJECTS:tessera_${target}>,\n>")
endforeach()
foreach(name structure toolchains)
  add_test(NAME build_${name} COMMAND Python3::Interpreter -m unittest --verbose test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(build_${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
