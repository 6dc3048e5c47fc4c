#include "cli/scene_info.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json.h"
#include "client/messages.h"

#define MEBIBYTE 0x1p20

enum {
    COUNT_KINDS = 11
};

typedef struct ListedCounts {
    struct {
        const char *key, *label;
        uint64_t value;
    } of[COUNT_KINDS];
} ListedCounts;

static const char *const projections[] = {"perspective", "orthographic", "equal-area",
                                          "equirectangular"};

static ListedCounts counts_of(SceneFacts facts) {
    return (ListedCounts){{
        {"triangles", "Triangles", facts.view->triangles},
        {"stored_triangles", "  stored", facts.view->stored_triangles},
        {"meshes", "Meshes", facts.scene->meshes},
        {"quadrics", "Quadrics", facts.view->quadrics},
        {"instances", "Instances", facts.scene->instances},
        {"lights", "Lights", facts.view->lights},
        {"materials", "Materials", facts.scene->materials},
        {"textures", "Textures", facts.scene->textures},
        {"images", "Images", facts.scene->images},
        {"media", "Media", facts.scene->media},
        {"bvh_nodes", "BVH nodes", facts.view->bvh_nodes},
    }};
}

static void end_line_with_name(const char *name) {
    if (name) {
        printf(", \"%s\"", name);
    }
    putchar('\n');
}

/* What options can choose among. */
static void print_choices(const TesseraSceneInfo *scene) {
    for (size_t i = 0; i < scene->camera_count; i++) {
        const TesseraCameraInfo *camera = scene->cameras[i];
        printf("Camera %-5zu %s", i, projections[camera->projection]);
        if (camera->projection == TESSERA_PERSPECTIVE) {
            printf(", %.4g degrees", camera->fov);
        }
        end_line_with_name(camera->name);
    }
    for (size_t i = 0; i < scene->animation_count; i++) {
        printf("Animation %-2zu %.4g s", i, scene->animations[i]->seconds);
        end_line_with_name(scene->animations[i]->name);
    }
    for (size_t i = 0; i < scene->variant_count; i++) {
        printf("Variant %-4zu \"%s\"\n", i, scene->variants[i] ? scene->variants[i] : "");
    }
}

static void print_unsupported(const TesseraSceneInfo *scene) {
    printf("Unsupported  %s\n", scene->warning_count == 0 ? "nothing" : "these parts:");
    for (size_t i = 0; i < scene->warning_count; i++) {
        const TesseraMessage *warning = scene->warnings[i];
        printf("  %s: %s (%zu)\n", warning->place, warning->text, warning->count);
    }
}

void scene_info_print(SceneFacts facts) {
    const TesseraViewInfo *view = facts.view;
    printf("Scene        %s\n", facts.scene->path);
    printf("Frame        %dx%d, %u spp, depth %u\n", view->width, view->height, facts.scene->spp,
           facts.scene->max_depth);
    const ListedCounts counts = counts_of(facts);
    for (int i = 0; i < COUNT_KINDS; i++) {
        printf("%-12s %" PRIu64 "\n", counts.of[i].label, counts.of[i].value);
    }
    if (!view->is_empty) {
        const double *low = view->bounds[0], *high = view->bounds[1];
        printf("Bounds       %g,%g,%g to %g,%g,%g\n", low[0], low[1], low[2], high[0], high[1],
               high[2]);
    }
    print_choices(facts.scene);
    const MessageLine flags = chosen_flags(view, NULL);
    if (flags.text[0] != '\0') {
        printf("Defaults     %s\n", flags.text);
    }
    printf("Memory       %.1f MiB for the scene, %.1f MiB for the film\n",
           (double)view->scene_bytes / MEBIBYTE, (double)view->film_bytes / MEBIBYTE);
    print_unsupported(facts.scene);
}

static json_t *name_json(const char *name) {
    return name ? json_text(name) : json_null();
}

static json_t *point_json(const double point[3]) {
    return json_pack("[o,o,o]", json_figure(point[0]), json_figure(point[1]),
                     json_figure(point[2]));
}

static json_t *bounds_json(const TesseraViewInfo *view) {
    return view->is_empty ? json_null()
                          : json_pack("{s:o, s:o}", "min", point_json(view->bounds[0]), "max",
                                      point_json(view->bounds[1]));
}

static void put_choices(json_t **root, const TesseraSceneInfo *scene) {
    json_t *cameras = json_array(), *animations = json_array(), *variants = json_array();
    for (size_t i = 0; i < scene->camera_count; i++) {
        const TesseraCameraInfo *camera = scene->cameras[i];
        const bool has_fov = camera->projection == TESSERA_PERSPECTIVE;
        json_list_add(&cameras, json_pack("{s:o, s:s, s:o}", "name", name_json(camera->name),
                                          "projection", projections[camera->projection], "fov",
                                          has_fov ? json_figure(camera->fov) : json_null()));
    }
    for (size_t i = 0; i < scene->animation_count; i++) {
        const TesseraAnimationInfo *animation = scene->animations[i];
        json_list_add(&animations, json_pack("{s:o, s:o}", "name", name_json(animation->name),
                                             "seconds", json_figure(animation->seconds)));
    }
    for (size_t i = 0; i < scene->variant_count; i++) {
        json_list_add(&variants, name_json(scene->variants[i]));
    }
    json_put(root, "cameras", cameras);
    json_put(root, "animations", animations);
    json_put(root, "variants", variants);
}

static json_t *unsupported_json(const TesseraSceneInfo *scene) {
    json_t *list = json_array();
    for (size_t i = 0; i < scene->warning_count; i++) {
        const TesseraMessage *warning = scene->warnings[i];
        json_list_add(&list,
                      json_pack("{s:o, s:o, s:I}", "place", json_text(warning->place), "message",
                                json_text(warning->text), "count", (json_int_t)warning->count));
    }
    return list;
}

json_t *scene_info_json(SceneFacts facts, int format) {
    const TesseraSceneInfo *scene = facts.scene;
    const TesseraViewInfo *view = facts.view;
    json_t *root = json_pack("{s:i, s:o, s:i, s:i, s:i, s:i}", "format", format, "scene",
                             json_text(scene->path), "width", view->width, "height", view->height,
                             "spp", (int)scene->spp, "max_depth", (int)scene->max_depth);
    const ListedCounts counts = counts_of(facts);
    for (int i = 0; i < COUNT_KINDS; i++) {
        json_put(&root, counts.of[i].key, json_integer((json_int_t)counts.of[i].value));
    }
    json_put(&root, "bounds", bounds_json(view));
    put_choices(&root, scene);
    json_put(&root, "scene_bytes", json_integer((json_int_t)view->scene_bytes));
    json_put(&root, "film_bytes", json_integer((json_int_t)view->film_bytes));
    json_put(&root, "unsupported", unsupported_json(scene));
    return root;
}
