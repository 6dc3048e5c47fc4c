/* What the fuzzers share. Each is one function, which libFuzzer or replay.c calls with any bytes.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/input_file.h"
#include "scene/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Aborts, as a sanitizer would, unless the condition holds. */
#define fuzz_require(condition) ((condition) ? (void)0 : fuzz_fail(#condition))
_Noreturn void fuzz_fail(const char *condition);

/* Returns `accepted`. A refusal must blame the input, and say why. */
bool fuzz_verdict(bool accepted, const Error *error);

/* What the renderer takes on trust: indices in range and finite positions. */
void fuzz_check_mesh(const Mesh *mesh);

/* Loads the bytes as a scene file called `name`, beside a part.ply, a part.pbrt, a part.mtl and a
 * sky.pfm. If it is accepted, traces a few paths: whatever an importer lets through must be safe to
 * render. */
void fuzz_scene(const char *name, const uint8_t *bytes, size_t size);

/* The linker sends calls of `input_file_load` to the first of these, so that a made-up path in a
 * scene never reads a file outside the scene's own folder. */
bool read_confined(const char *path, Bytes *bytes, Error *error) __asm__("__wrap_input_file_load");
bool read_anywhere(const char *path, Bytes *bytes, Error *error) __asm__("__real_input_file_load");
