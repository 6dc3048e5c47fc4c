# Only the files that still start OpenMP's threads are compiled for its runtime.
find_package(OpenMP REQUIRED COMPONENTS C)
execute_process(COMMAND grep -rlE "pragma omp (parallel|task)" ${PROJECT_SOURCE_DIR}/src
                OUTPUT_VARIABLE files OUTPUT_STRIP_TRAILING_WHITESPACE)
string(REPLACE "\n" ";" files "${files}")
set_property(SOURCE ${files} PROPERTY COMPILE_FLAGS ${OpenMP_C_FLAGS})
target_link_libraries(tessera_core PUBLIC ${OpenMP_C_LIBRARIES})
