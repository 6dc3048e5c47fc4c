# Only OpenEXR's C library is linked: the C++ ones beside it would lengthen every start.
pkg_check_modules(OPENEXR REQUIRED OpenEXR>=3.1)
find_library(OPENEXR_CORE_LIBRARY OpenEXRCore HINTS ${OPENEXR_LIBRARY_DIRS} REQUIRED)

target_sources(tessera_core PRIVATE
  difference.c difference_output.c display.c exr_read.c exr_write.c flip.c flip_exposures.c gate.c heat_map.c image.c
  image_file.c pfm.c stb_decode.c stb_encode.c stored_image.c texture_file.c)
target_include_directories(tessera_core SYSTEM PRIVATE ${OPENEXR_INCLUDE_DIRS})
target_link_libraries(tessera_core PRIVATE PkgConfig::STB PkgConfig::DEFLATE ${OPENEXR_CORE_LIBRARY})

# The first lets comparisons become vector selections, and changes no value. Clang needs the second
# because a sanitizer's checks keep an `omp simd` loop from being vectorised.
set_source_files_properties(flip.c flip_exposures.c TARGET_DIRECTORY tessera_core
  PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;$<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>")

# So that stb_image_write's row filter is vectorised.
set_source_files_properties(stb_encode.c TARGET_DIRECTORY tessera_core PROPERTIES COMPILE_OPTIONS -O3)
