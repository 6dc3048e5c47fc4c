pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support/chi_square.c support/support.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC tessera_clients PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC TESSERA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Builds test_NAME from test_NAME.c and any further sources. Exit status 77 means skipped.
function(tessera_test name)
  add_executable(test_${name} test_${name}.c ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_support)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
