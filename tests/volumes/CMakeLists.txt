add_library(nanovdb_sample STATIC nanovdb_sample.c)
target_link_libraries(nanovdb_sample PUBLIC test_support)

foreach(name nanovdb tracking volume_film)
  tessera_test(${name})
  target_link_libraries(test_${name} PRIVATE nanovdb_sample transport_world)
endforeach()
