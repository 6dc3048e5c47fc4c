# Turns CUDA on when nvcc is found, and sets TESSERA_HAS_CUDA.
set(TESSERA_HAS_CUDA OFF)
if(TESSERA_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT TESSERA_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Building the CPU back end alone")
  return()
endif()

# Machine code for the cards at hand, so that nothing is compiled at start-up. With no card in
# sight: machine code for Turing to Hopper, and PTX for what came later.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE report ERROR_QUIET RESULT_VARIABLE failed)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${report}")
  if(failed OR NOT cards)
    set(cards 75-real 80-real 90)
  endif()
  list(TRANSFORM cards REPLACE "\\." "")
  list(REMOVE_DUPLICATES cards)
  set(CMAKE_CUDA_ARCHITECTURES ${cards} CACHE STRING "GPU architectures to compile for")
endif()

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit 12.4 REQUIRED) # For __maxnreg__.
set(TESSERA_HAS_CUDA ON)

# With -fmad=false only an explicit fmaf fuses, so every build of a kernel gives the same bits.
set(device_flags --use_fast_math -fmad=false -Xcompiler=-Wall,-Wextra,-Wshadow)
if(TESSERA_WERROR)
  list(APPEND device_flags --Werror=all-warnings)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${device_flags}>")
