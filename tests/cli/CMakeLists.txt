tessera_test(busy_time)
tessera_test(conveyor_plan)

# The rest run the built programs from outside, with Python's standard library alone.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(environment TESSERA=$<TARGET_FILE:tessera> PYTHONDONTWRITEBYTECODE=1)
if(TESSERA_SANITIZE)
  list(APPEND environment SANITIZED=1)
endif()
if(TESSERA_HAS_CUDA)
  add_library(old_driver SHARED old_driver.c)
  set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  list(APPEND environment OLD_DRIVER=$<TARGET_FILE_DIR:old_driver>)
endif()

function(command_line_test name)
  add_test(NAME cli_${name} COMMAND Python3::Interpreter -m unittest --verbose test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT "${environment};${ARGN}")
endfunction()

foreach(name usage outputs stopping faults sequences batch bench)
  command_line_test(${name})
endforeach()

add_library(faulty_reader MODULE faulty_reader.c)
target_link_libraries(faulty_reader PRIVATE ${CMAKE_DL_LIBS})
command_line_test(batch_faults FAULTY_READER=$<TARGET_FILE:faulty_reader>)

if(TARGET tessera-mpi)
  # Shared memory alone, any number of ranks on any number of cores, as any user. Open MPI itself
  # leaks, and waits a second before it ends a failed job.
  command_line_test(mpi TESSERA_MPI=$<TARGET_FILE:tessera-mpi> MPIRUN=${MPIEXEC_EXECUTABLE}
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_odls_base_sigkill_timeout=0 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ASAN_OPTIONS=detect_leaks=0)
endif()

add_test(NAME cli_kill_trial
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/kill-trial --kills 5
          $<TARGET_FILE:tessera> ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/lamp.pbrt --device cpu --spp 48)
