# Everything but `main`, so that tessera-mpi and the documentation tools can link it too.
add_library(tessera_cli STATIC
  batch_command.c
  bench_command.c
  command_line.c
  commands.c
  compare_command.c
  compare_folders.c
  compare_report.c
  help.c
  info_command.c
  program.c
  regress_command.c
  render_command.c
  scene_info.c
)
target_link_libraries(tessera_cli PUBLIC tessera_clients)
target_compile_definitions(tessera_cli PRIVATE ${version_definitions})

add_executable(tessera main.c)
target_link_libraries(tessera PRIVATE tessera_cli)
if(TESSERA_HAS_CUDA AND NOT TESSERA_SANITIZE)
  target_compile_definitions(tessera PRIVATE TESSERA_SKIP_EXIT_HANDLERS)
endif()

find_package(MPI COMPONENTS C)
if(MPI_C_FOUND)
  add_executable(tessera-mpi mpi_main.c mpi_program.c)
  target_link_libraries(tessera-mpi PRIVATE tessera_cli MPI::MPI_C)
endif()

# `main` must run on any processor, to say that it is too old.
set_source_files_properties(main.c mpi_main.c PROPERTIES COMPILE_OPTIONS "${any_processor_flags}")
