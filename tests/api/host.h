/* What the tests of the public API share. Each runs on the CPU, or given `cuda` on a GPU. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <tessera/tessera.h>

enum {
    SIDE = 24,
    HOST_SKIPPED = 77, /* The exit status that CTest reports as a skip. */
};

#define assert_made(call, error) check_made((call), (error), __FILE__, __LINE__)
void check_made(bool made, const TesseraError *error, const char *file, int line);

/* Moves to a scratch folder that holds lamp.pbrt. False if `cuda` is asked for and there is none.
 * This process does not touch the GPU to find that out. */
bool host_begin(int argc, char **argv);
TesseraDeviceKind host_device(void);
TesseraContext *host_context(TesseraError *error);
void host_write(const char *name, const char *text);

/* Whether `function` returns true in a forked child. */
bool host_succeeds_in_child(bool (*function)(void *), void *argument);

/* None of the rest asserts, so any thread may call them. They pass a NULL handle on as failure. */

/* Of the scene as it is, SIDE pixels square unless `desc` is given. */
TesseraView *host_view(TesseraScene *scene, const TesseraViewDesc *desc, TesseraError *error);
TesseraFrame *host_submit(TesseraView *view, uint32_t seed, TesseraError *error);

/* A digest of the frame's colour, or 0 on failure. It releases the frame. */
uint64_t host_digest(TesseraFrame *frame, TesseraError *error);
uint64_t host_render(TesseraScene *scene, uint32_t seed, TesseraError *error);
uint64_t host_render_file(TesseraContext *context, const char *path, uint32_t seed,
                          TesseraError *error);
