# Everything but `main`, so that tessera-mpi and the documentation tools can link it too.
add_library(tessera_cli STATIC
  command_line.c
  commands.c
  help.c
  program.c
)
target_link_libraries(tessera_cli PUBLIC tessera_core)
target_compile_definitions(tessera_cli PRIVATE TESSERA_VERSION="${PROJECT_VERSION}"
  TESSERA_BACK_ENDS="cpu$<$<BOOL:${TESSERA_HAS_CUDA}>:, cuda>")

add_executable(tessera EXCLUDE_FROM_ALL main.c)
target_link_libraries(tessera PRIVATE tessera_cli)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(main.c PROPERTIES COMPILE_OPTIONS -march=x86-64)
endif()
