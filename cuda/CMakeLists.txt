target_include_directories(tessera_core PRIVATE .)
target_sources(tessera_core PRIVATE absent.c)
if(NOT TESSERA_HAS_CUDA)
  return()
endif()

