tessera_test(motion)
tessera_test(lens)
target_link_libraries(test_lens PRIVATE transport_world)

tessera_test(blurred_frames ../device/frames.c)
add_test(NAME blurred_frames_cuda COMMAND test_blurred_frames cuda)
set_tests_properties(blurred_frames_cuda PROPERTIES SKIP_RETURN_CODE 77)
