target_include_directories(tessera_core PRIVATE .)
if(NOT TESSERA_HAS_CUDA)
  target_sources(tessera_core PRIVATE absent.c)
  return()
endif()

target_sources(tessera_core PRIVATE
  background.cu cuda_device.cu discovery.cu finisher.cu job_queue.cu lesson.cu parent_launcher.cu
  pass.cu surface_layers.cu trace.cu tracer.cu)
target_link_libraries(tessera_core PUBLIC CUDA::cudart_static)

foreach(variant SIMPLE COMMON MODEL WIDE MODEL_WIDE PBRT MIXED VOLUME HAIR GUIDED GUIDED_MIXED ALL)
  string(TOLOWER trace_${variant} target)
  add_library(${target} OBJECT trace_variant.cu)
  target_include_directories(${target} PRIVATE ../include ../src)
  target_compile_definitions(${target} PRIVATE TRACE_VARIANT=VARIANT_${variant})
  target_sources(tessera_core PRIVATE $<TARGET_OBJECTS:${target}>)
endforeach()

foreach(variant GUIDED ALL)
  string(TOLOWER lesson_${variant} target)
  add_library(${target} OBJECT lesson_variant.cu)
  target_include_directories(${target} PRIVATE ../include ../src)
  target_compile_definitions(${target} PRIVATE LESSON_VARIANT=VARIANT_${variant})
  target_sources(tessera_core PRIVATE $<TARGET_OBJECTS:${target}>)
endforeach()

# Only `--launch device` needs relocatable device code and the device runtime.
add_library(tessera_parent_kernel STATIC parent_kernel.cu)
target_include_directories(tessera_parent_kernel PRIVATE ../include ../src)
set_target_properties(tessera_parent_kernel PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
target_link_libraries(tessera_core PRIVATE tessera_parent_kernel)

# cuFFT is opened at run time, from the toolkit that built this.
target_sources(tessera_core PRIVATE filter.cu filter_fft.cu filter_layer.cu)
target_link_libraries(tessera_core PUBLIC ${CMAKE_DL_LIBS})
target_link_options(tessera_core PUBLIC "$<HOST_LINK:LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}>")
