tessera_test(motion)
tessera_test(lens ../transport/world.c ../pbrt/imported.c)

tessera_test(blurred_frames ../device/frames.c)
add_test(NAME blurred_frames_cuda COMMAND test_blurred_frames cuda)
set_tests_properties(blurred_frames_cuda PROPERTIES SKIP_RETURN_CODE 77)
