tessera_test(decimal)
tessera_test(ply)
tessera_test(pbrt_geometry imported.c)
tessera_test(pbrt_files imported.c)
tessera_test(displacement imported.c)

# The same scenes on each device.
tessera_test(pbrt_cases case_file.c)
add_test(NAME pbrt_cases_cuda COMMAND test_pbrt_cases cuda)
set_tests_properties(pbrt_cases_cuda PROPERTIES SKIP_RETURN_CODE 77)
