#include "cli/scene_info.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json.h"

#define MEBIBYTE 0x1p20

enum {
    COUNT_KINDS = 11
};

typedef struct Counts {
    struct {
        const char *key, *label;
        uint64_t value;
    } of[COUNT_KINDS];
} Counts;

static const char *const projections[] = {"perspective", "orthographic", "equal-area",
                                          "equirectangular"};

static Counts counts_of(const LoadedScene *loaded) {
    const SceneSummary summary = compiled_scene_summary(loaded->compiled);
    const Scene *scene = &loaded->scene;
    return (Counts){{
        {"triangles", "Triangles", summary.triangles},
        {"stored_triangles", "  stored", summary.stored_triangles},
        {"meshes", "Meshes", scene->meshes.count},
        {"quadrics", "Quadrics", summary.quadrics},
        {"instances", "Instances", scene->instances.count},
        {"lights", "Lights", summary.lights},
        {"materials", "Materials", scene->materials.count},
        {"textures", "Textures", scene->textures.count},
        {"images", "Images", scene->images.count},
        {"media", "Media", scene->media.count},
        {"bvh_nodes", "BVH nodes", summary.bvh_nodes},
    }};
}

/* The film's sums and the finished colour, for a denoised frame. */
static size_t denoised_film_bytes(const LoadedScene *loaded) {
    const size_t pixels = (size_t)loaded->crop.width * (size_t)loaded->crop.height;
    return pixels * (sizeof(FilmLight) + sizeof(FilmGuides) + sizeof(Rgb));
}

static void print_cameras(const LoadedScene *loaded) {
    for (size_t i = 0; i < loaded->scene.cameras.count; i++) {
        const SceneCamera *camera = &loaded->scene.cameras.items[i];
        printf("Camera %-5zu %s", i, projections[camera->projection]);
        if (camera->projection == PROJECTION_PERSPECTIVE) {
            printf(", %.4g degrees", camera->fov);
        }
        if (camera->name) {
            printf(", \"%s\"", camera->name);
        }
        putchar('\n');
    }
    if (loaded->staging.flags[0] != '\0') {
        printf("Defaults     %s\n", loaded->staging.flags);
    }
}

static void print_unsupported(const Warnings *warnings) {
    printf("Unsupported  %s\n", warnings->list.count == 0 ? "nothing" : "these parts:");
    for (size_t i = 0; i < warnings->list.count; i++) {
        const Warning *warning = &warnings->list.items[i];
        printf("  %s: %s (%zu)\n", warning->place, warning->message, warning->count);
    }
}

void scene_info_print(const LoadedScene *loaded) {
    const SceneSettings *settings = &loaded->scene.settings;
    const SceneSummary summary = compiled_scene_summary(loaded->compiled);
    printf("Scene        %s\n", loaded->path);
    printf("Frame        %dx%d, %u spp, depth %u\n", settings->width, settings->height,
           settings->spp, settings->max_depth);
    const Counts counts = counts_of(loaded);
    for (int i = 0; i < COUNT_KINDS; i++) {
        printf("%-12s %" PRIu64 "\n", counts.of[i].label, counts.of[i].value);
    }
    if (!bounds_is_empty(summary.bounds)) {
        const Vec3 low = summary.bounds.low, high = summary.bounds.high;
        printf("Bounds       %g,%g,%g to %g,%g,%g\n", low.x, low.y, low.z, high.x, high.y, high.z);
    }
    print_cameras(loaded);
    printf("Memory       %.1f MiB for the scene, %.1f MiB for the film\n",
           (double)summary.bytes / MEBIBYTE, (double)denoised_film_bytes(loaded) / MEBIBYTE);
    print_unsupported(&loaded->warnings);
}

static json_t *point_json(Vec3 point) {
    return json_pack("[o,o,o]", json_figure(point.x), json_figure(point.y), json_figure(point.z));
}

static json_t *bounds_json(Bounds bounds) {
    return bounds_is_empty(bounds) ? json_null()
                                   : json_pack("{s:o, s:o}", "min", point_json(bounds.low), "max",
                                               point_json(bounds.high));
}

static json_t *cameras_json(const Scene *scene) {
    json_t *list = json_array();
    for (size_t i = 0; i < scene->cameras.count; i++) {
        const SceneCamera *camera = &scene->cameras.items[i];
        const bool has_fov = camera->projection == PROJECTION_PERSPECTIVE;
        json_list_add(&list, json_pack("{s:o, s:s, s:o}", "name",
                                       camera->name ? json_text(camera->name) : json_null(),
                                       "projection", projections[camera->projection], "fov",
                                       has_fov ? json_figure(camera->fov) : json_null()));
    }
    return list;
}

static json_t *unsupported_json(const Warnings *warnings) {
    json_t *list = json_array();
    for (size_t i = 0; i < warnings->list.count; i++) {
        const Warning *warning = &warnings->list.items[i];
        json_list_add(&list,
                      json_pack("{s:o, s:o, s:I}", "place", json_text(warning->place), "message",
                                json_text(warning->message), "count", (json_int_t)warning->count));
    }
    return list;
}

json_t *scene_info_json(const LoadedScene *loaded, int format) {
    const SceneSettings *settings = &loaded->scene.settings;
    const SceneSummary summary = compiled_scene_summary(loaded->compiled);
    json_t *root =
        json_pack("{s:i, s:o, s:i, s:i, s:i, s:i}", "format", format, "scene",
                  json_text(loaded->path), "width", settings->width, "height", settings->height,
                  "spp", (int)settings->spp, "max_depth", (int)settings->max_depth);
    const Counts counts = counts_of(loaded);
    for (int i = 0; i < COUNT_KINDS; i++) {
        json_put(&root, counts.of[i].key, json_integer((json_int_t)counts.of[i].value));
    }
    json_put(&root, "bounds", bounds_json(summary.bounds));
    json_put(&root, "cameras", cameras_json(&loaded->scene));
    json_put(&root, "scene_bytes", json_integer((json_int_t)summary.bytes));
    json_put(&root, "film_bytes", json_integer((json_int_t)denoised_film_bytes(loaded)));
    json_put(&root, "unsupported", unsupported_json(&loaded->warnings));
    return root;
}
