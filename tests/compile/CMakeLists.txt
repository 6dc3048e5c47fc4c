foreach(name scene_parts movable_world dim_triangles)
  tessera_test(${name})
  target_link_libraries(test_${name} PRIVATE transport_world)
endforeach()
