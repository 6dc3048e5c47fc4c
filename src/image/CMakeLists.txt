target_sources(tessera_core PRIVATE
  deflate_runs.c difference.c display.c exr_layers.c exr_read.c exr_rows.cpp exr_write.c flip.c
  flip_exposures.c gate.c hdr_decode.c heat_map.c image.c image_file.c jpeg_decode.c npy.c pfm.c
  png_decode.c primaries.c stb_decode.c stb_encode.c stored_image.c stored_image_read.c
  texture_file.c tiff_decode.c)
target_link_libraries(tessera_core PRIVATE
  PkgConfig::STB PkgConfig::DEFLATE PkgConfig::JPEG PkgConfig::OPENEXR PkgConfig::TIFF PkgConfig::WEBP)

# The first lets comparisons become vector selections, and changes no value. Clang needs the second
# because a sanitizer's checks keep an `omp simd` loop from being vectorised.
set_source_files_properties(display.c flip.c flip_exposures.c TARGET_DIRECTORY tessera_core
  PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;$<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>")

# So that stb_image_write's row filter is vectorised, and short loops are unrolled.
set_source_files_properties(deflate_runs.c png_decode.c stb_encode.c TARGET_DIRECTORY tessera_core
  PROPERTIES COMPILE_OPTIONS -O3)

# stb_image_write's JPEG coder shifts spent bits out of an int, which GCC and Clang both define.
set_property(SOURCE stb_encode.c TARGET_DIRECTORY tessera_core APPEND
  PROPERTY COMPILE_OPTIONS -fno-sanitize=shift-base)
