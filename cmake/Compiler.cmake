# Language level, warnings and arithmetic for host code.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
add_compile_definitions(_GNU_SOURCE=1)

set(host_flags
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes
    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -fno-math-errno
    # Only an explicit fmaf fuses, so that triangles are watertight and images repeat.
    -ffp-contract=off)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND host_flags -march=x86-64-v3)
endif()
if(TESSERA_WERROR)
  list(APPEND host_flags -Werror)
endif()
if(TESSERA_SANITIZE)
  list(APPEND host_flags -g -fsanitize=${TESSERA_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TESSERA_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${host_flags}>")
