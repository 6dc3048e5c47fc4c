# scripts/fuzz links each fuzzer with libFuzzer. Every other build replays inputs/NAME/ as a test:
# it holds seeds, and an input for each kind of fault that was ever found.
add_library(fuzz_support OBJECT fuzz.c scene_trial.c)
target_link_libraries(fuzz_support PUBLIC test_support)
target_link_options(fuzz_support PUBLIC LINKER:--wrap=input_file_load)
if(TESSERA_SANITIZE MATCHES fuzzer-no-link)
  target_sources(fuzz_support PRIVATE mutator.c)
  target_link_options(fuzz_support PUBLIC -fsanitize=fuzzer)
else()
  target_sources(fuzz_support PRIVATE replay.c)
endif()

foreach(name bsdf checkpoint gltf image mtl obj pbrt pfm ply stl suite)
  add_executable(fuzz_${name} fuzz_${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${inputs})
endforeach()
