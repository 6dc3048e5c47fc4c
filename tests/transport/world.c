#include "world.h"

#include <stdio.h>

#include "cpu/trace.h"
#include "kernel/film/film_mean.h"
#include "pbrt/imported.h"

Specimen specimen_compile(Scene scene) {
    Error error;
    PlacedWorld *placed = memory_zeroed(1, sizeof *placed, &error);
    assert_succeeds(placed && scene_place(&scene, placed, &error), &error);
    return (Specimen){scene, placed, &placed->host};
}

Scene scene_printed(const char *format, ...) {
    const char *path = scratch_path("world.pbrt");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    va_list arguments;
    va_start(arguments, format);
    const bool written = fputs("WorldBegin\n", file) >= 0 && vfprintf(file, format, arguments) >= 0;
    va_end(arguments);
    assert_true(fclose(file) == 0 && written);
    return imported_file(path);
}

void specimen_free(Specimen *world) {
    placed_world_release(world->placed);
    free(world->placed);
    scene_free(&world->scene);
}

Rgb specimen_radiance(const Specimen *world, Ray ray, uint32_t samples) {
    const Frame frame = frame_around(ray.direction);
    const SceneCamera pinhole = {.to_world = {frame.x, frame.y, frame.z, ray.origin},
                                 .projection = PROJECTION_PERSPECTIVE,
                                 .fov = 0.01f,
                                 .medium = NO_INDEX};
    SceneSettings one_pixel = world->scene.settings;
    one_pixel.width = one_pixel.height = 1;
    const TraceSettings settings = trace_settings_make(&one_pixel, &pinhole);
    FilmLight pixel = {0};
    const Film film = {.light = &pixel, .area = {0, 0, 1, 1}};
    TraceCounts counts = {0};
    cpu_trace(world->view, &settings, &film, (TraceWork){film.area, 0, samples}, &counts);
    assert_int_equal(counts.discarded_samples, 0);
    return film_raw_colour(&pixel, (float)samples);
}
