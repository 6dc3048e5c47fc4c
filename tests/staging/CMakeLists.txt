foreach(name sequences poses descriptors)
  tessera_test(${name} take.c)
  target_link_libraries(test_${name} PRIVATE model_fixtures)
endforeach()
