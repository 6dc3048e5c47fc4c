# The libraries that every build needs, looked for first so that one message names all that are
# missing. Optional ones are found by the folder that uses them.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

set(missing_packages "")
macro(need_library prefix module debian_package)
  pkg_check_modules(${prefix} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${prefix}_FOUND)
    string(APPEND missing_packages " ${debian_package}")
  endif()
endmacro()

need_library(STB stb libstb-dev)
need_library(DEFLATE libdeflate libdeflate-dev)
need_library(DRACO draco libdraco-dev)
need_library(JPEG libjpeg libjpeg-dev)
need_library(TIFF libtiff-4>=4.5 libtiff-dev)
need_library(WEBP libwebp libwebp-dev)
need_library(JANSSON jansson libjansson-dev)
need_library(KISSFFT kissfft-float libkissfft-dev)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer)
find_path(MESHOPTIMIZER_INCLUDE_DIR meshoptimizer.h)
if(NOT MESHOPTIMIZER_LIBRARY OR NOT MESHOPTIMIZER_INCLUDE_DIR)
  string(APPEND missing_packages " libmeshoptimizer-dev")
endif()
find_package(ZLIB)
if(NOT ZLIB_FOUND)
  string(APPEND missing_packages " zlib1g-dev")
endif()

execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --modversion OpenEXR
                OUTPUT_VARIABLE openexr_version OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
pkg_check_modules(OPENEXR QUIET IMPORTED_TARGET GLOBAL OpenEXR>=3.1)
if(NOT OPENEXR_FOUND AND openexr_version)
  message(FATAL_ERROR
    "tessera needs OpenEXR 3.1 or later, and this system has ${openexr_version}, as Ubuntu 22.04 "
    "does. Use Ubuntu 24.04 or Debian 12 (CUDA's images come as *-devel-ubuntu24.04 too), or "
    "install a later OpenEXR and name its lib/pkgconfig folder in PKG_CONFIG_PATH.")
elseif(NOT OPENEXR_FOUND)
  string(APPEND missing_packages " libopenexr-dev")
endif()

if(missing_packages)
  message(FATAL_ERROR "Libraries are missing, or older than docs/install.md asks for. On Debian 12 "
                      "and Ubuntu 24.04 or later:\n"
                      "  apt-get install${missing_packages}\n")
endif()
