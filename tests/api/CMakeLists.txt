# These are host programs: they see the public header and libtessera.so, and nothing else.
add_library(api_host STATIC host.c)
target_link_libraries(api_host PUBLIC tessera::tessera PkgConfig::CMOCKA Threads::Threads m)

set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locales})
add_test(NAME api_german_locale
         COMMAND localedef --inputfile=de_DE --charmap=ISO-8859-1 ${locales}/de_DE)
set_tests_properties(api_german_locale PROPERTIES FIXTURES_SETUP german_locale)

foreach(name arrays descriptors guest threads old_processor)
  add_executable(test_api_${name} test_${name}.c)
  target_link_libraries(test_api_${name} PRIVATE api_host)
  set_target_properties(test_api_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
foreach(name arrays descriptors guest threads)
  add_test(NAME api_${name} COMMAND test_api_${name})
  add_test(NAME api_${name}_cuda COMMAND test_api_${name} cuda)
  set_tests_properties(api_${name}_cuda PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(api_guest api_guest_cuda PROPERTIES
                     FIXTURES_REQUIRED german_locale ENVIRONMENT LOCPATH=${locales})

# A sanitizer's shadow memory does not fit an emulator.
find_program(QEMU qemu-x86_64)
target_compile_options(test_api_old_processor PRIVATE ${any_processor_flags})
if(QEMU AND any_processor_flags AND NOT TESSERA_SANITIZE)
  foreach(model Nehalem IvyBridge)
    add_test(NAME api_old_processor_${model} COMMAND ${QEMU} -cpu ${model}
             $<TARGET_FILE:test_api_old_processor>)
  endforeach()
endif()
