/* One scene at a time: imported from a scratch file, staged, and traced. */
#pragma once

#include "import/import.h"
#include "staging/shot_list.h"
#include "support/support.h"

typedef struct Stage {
    Scene scene;
    Warnings warnings;
    Error error;
    Subject subject;
    ShotList list;
    Shot shot;
} Stage;

typedef struct StageSetup {
    TesseraWorldDesc world;
    TesseraViewDesc view;
    bool has_look_at;
    double look_at[9];
    TextureImage map; /* `stage_radiance` takes over its texels. */
} StageSetup;

extern Stage stage;

/* Replaces the scene. */
bool stage_try(const char *path);
void stage_load(const char *path);
int stage_clear(void **state);

/* Fails the test unless the file is refused as bad input, by name, with `cause` in the message. */
void assert_refused(const char *path, const char *cause);
void assert_warned(const char *part);

void stage_apply(StageSetup setup);

/* Stages the scene, and returns the mean radiance along the view of a camera one pixel wide. */
Rgb stage_radiance(StageSetup setup, uint32_t spp);

/* From (x, y, z) along -z, with y up, under a uniform sky. */
StageSetup view_from(double x, double y, double z, float sky);

const Shape *shape_at(size_t index);
const Mesh *mesh_of(size_t shape);
const Material *material_of(size_t shape);
const ImageLookup *lookup_of(uint32_t texture);

/* A TGA file, from rows of RGBA, top first. */
const char *picture_write(const char *name, int width, int height, const uint8_t (*texels)[4]);

#define assert_vec3(vector, a, b, c)                                                               \
    (assert_near((vector).x, a, 1e-5), assert_near((vector).y, b, 1e-5),                           \
     assert_near((vector).z, c, 1e-5))

#define assert_rgb(colour, red, green, blue, tolerance)                                            \
    (assert_near((colour).r, red, tolerance), assert_near((colour).g, green, tolerance),           \
     assert_near((colour).b, blue, tolerance))

#define stage_test(name) cmocka_unit_test_teardown(name, stage_clear)
