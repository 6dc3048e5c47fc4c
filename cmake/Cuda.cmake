# Turns CUDA on if it can be built, and sets TESSERA_HAS_CUDA.
set(TESSERA_HAS_CUDA OFF)
if(TESSERA_CUDA)
  include(${CMAKE_CURRENT_LIST_DIR}/ChooseCuda.cmake)
endif()
if(NOT chosen_architectures)
  message(STATUS "Building the CPU back end alone")
  return()
endif()
message(STATUS "Building the CUDA back end with ${chosen_nvcc}, for ${chosen_architectures}")

set(CMAKE_CUDA_COMPILER "${chosen_nvcc}" CACHE FILEPATH "CUDA compiler" FORCE)
set(CMAKE_CUDA_ARCHITECTURES ${chosen_architectures})
# CMake before 3.25.2 cannot ask nvcc for a later standard, and every version must see one language.
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(TESSERA_HAS_CUDA ON)

# With -fmad=false only an explicit fmaf fuses, so every build of a kernel gives the same bits.
set(device_flags --use_fast_math -fmad=false -Xcompiler=-Wall,-Wextra,-Wshadow)
if(TESSERA_WERROR)
  list(APPEND device_flags --Werror=all-warnings)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${device_flags}>")
