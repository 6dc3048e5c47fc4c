target_sources(tessera_core PRIVATE filter/steps.c filter/weights.c)
set(weights ${CMAKE_CURRENT_SOURCE_DIR}/filter/weights.bin)
set_source_files_properties(filter/weights.c TARGET_DIRECTORY tessera_core PROPERTIES
  COMPILE_DEFINITIONS WEIGHTS_FILE="${weights}" OBJECT_DEPENDS ${weights})
