# Language level, warnings and arithmetic for host code. C++ only wraps libraries that lack C.
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
foreach(language C CXX)
  set(CMAKE_${language}_STANDARD_REQUIRED ON)
  set(CMAKE_${language}_EXTENSIONS OFF)
  set(CMAKE_${language}_FLAGS_RELEASE "-O2")
endforeach()
add_compile_definitions(_GNU_SOURCE=1)
if(TESSERA_CHECK_BOUNDS)
  add_compile_definitions(TESSERA_CHECK_BOUNDS)
endif()

# One set of objects serves the programs and both forms of the library. With their names hidden,
# they call each other directly, as a program's do.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

set(host_flags
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla
    -fno-math-errno -fno-semantic-interposition -fopenmp-simd
    # Only an explicit fmaf fuses, so that triangles are watertight and images repeat.
    -ffp-contract=off)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND host_flags -march=x86-64-v3)
  set(any_processor_flags -march=x86-64) # For the code that refuses an older one.
endif()
if(TESSERA_WERROR)
  list(APPEND host_flags -Werror)
endif()
if(TESSERA_SANITIZE)
  list(APPEND host_flags -g -fsanitize=${TESSERA_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TESSERA_SANITIZE})
endif()
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:${host_flags}>"
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wmissing-declarations;-Wnon-virtual-dtor;-Woverloaded-virtual>"
  # A unique symbol could be neither made local nor unloaded.
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>")
