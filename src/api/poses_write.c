#include <errno.h>
#include <limits.h>
#include <string.h>

#include "api/poses.h"
#include "base/json.h"
#include "base/output_file.h"
#include "base/path.h"

enum {
    DOUBLE_DIGITS = 17 /* Enough for any double to be read back exactly. */
};

/* The folder of `path` with no link in it, and a slash at its end. */
static char *folder_resolve(const char *path, Error *error) {
    char *folder = path_beside(path, ".", error);
    char real[PATH_MAX];
    const bool is_found =
        folder && (realpath(folder, real) ||
                   error_set(error, STATUS_BAD_INPUT, "%s: %s", path, strerror(errno)));
    free(folder);
    return is_found ? string_format(error, "%s%s", real, real[1] ? "/" : "") : NULL;
}

/* Between two resolved folders. */
static char *route_between(const char *from, const char *to, const char *name, Error *error) {
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++) {
        shared = from[i] == '/' ? i + 1 : shared;
    }
    char *route = string_format(error, "%s%s", to + shared, name);
    for (const char *rest = from + shared; route && (rest = strchr(rest, '/')); rest++) {
        char *longer = string_format(error, "../%s", route);
        free(route);
        route = longer;
    }
    return route;
}

/* `path` as it is reached from the folder of `file`. One below that folder need not exist yet. */
static char *path_from(const char *file, const char *path, Error *error) {
    const size_t folder_length = (size_t)(path_name(file) - file);
    if (strncmp(file, path, folder_length) == 0 && path[folder_length] != '/') {
        return string_format(error, "%s", path + folder_length);
    }
    char *from = folder_resolve(file, error);
    char *to = from ? folder_resolve(path, error) : NULL;
    char *route = to ? route_between(from, to, path_name(path), error) : NULL;
    free(from);
    free(to);
    return route;
}

static bool path_put(json_t **frame, const char *key, const char *file, const char *path,
                     bool keeps_extension, Error *error) {
    char *route = path_from(file, path, error);
    if (!route) {
        return false;
    }
    char *dot = strrchr(path_name(route), '.');
    if (dot && !keeps_extension) {
        *dot = '\0';
    }
    json_put(frame, key, json_text(route));
    free(route);
    return true;
}

static json_t *numbers_json(const double *values, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) {
        json_list_add(&list, json_real(values[i] + 0.0));
    }
    return list;
}

static void angle_put(json_t **object, const Intrinsics *lens) {
    if (lens->projection == PROJECTION_PERSPECTIVE) {
        json_put(object, "camera_angle_x", json_real(2 * atan(lens->width / 2.0 / lens->focal_x)));
    }
}

static void intrinsics_put(json_t **object, const Intrinsics *lens) {
    static const char *const MODELS[] = {[PROJECTION_PERSPECTIVE] = "PINHOLE",
                                         [PROJECTION_ORTHOGRAPHIC] = "ORTHOGRAPHIC",
                                         [PROJECTION_EQUAL_AREA] = "PBRT_EQUAL_AREA",
                                         [PROJECTION_EQUIRECTANGULAR] = "PBRT_EQUIRECTANGULAR"};
    json_put(object, "camera_model", json_string(MODELS[lens->projection]));
    if (lens->focal_x != 0) {
        const bool is_pinhole = lens->projection == PROJECTION_PERSPECTIVE;
        json_put(object, is_pinhole ? "fl_x" : "pixels_per_unit_x", json_real(lens->focal_x));
        json_put(object, is_pinhole ? "fl_y" : "pixels_per_unit_y", json_real(lens->focal_y));
        json_put(object, "cx", json_real(lens->centre_x));
        json_put(object, "cy", json_real(lens->centre_y));
    }
    json_put(object, "w", json_integer(lens->width));
    json_put(object, "h", json_integer(lens->height));
}

static bool shares_one_lens(const ShotList *list) {
    const Intrinsics *first = &list->shots.items->pose.intrinsics;
    bool is_shared = true;
    for (size_t i = 1; i < list->shots.count; i++) {
        const Intrinsics *lens = &list->shots.items[i].pose.intrinsics;
        is_shared &= lens->projection == first->projection && lens->width == first->width &&
                     lens->height == first->height && lens->focal_x == first->focal_x &&
                     lens->focal_y == first->focal_y && lens->centre_x == first->centre_x &&
                     lens->centre_y == first->centre_y;
    }
    return is_shared;
}

static bool bounds_put(json_t **root, const ShotList *list, Error *error) {
    Bounds bounds;
    if (!subject_bounds(list->subject, &bounds, error)) {
        return false;
    }
    double a[3], b[3], low[3], high[3];
    scene_point_to_pose(&list->coordinates, bounds.low, a);
    scene_point_to_pose(&list->coordinates, bounds.high, b);
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = fmin(a[axis], b[axis]);
        high[axis] = fmax(a[axis], b[axis]);
    }
    json_put(root, "aabb", json_pack("[o,o]", numbers_json(low, 3), numbers_json(high, 3)));
    if (list->is_normalized) {
        double file_origin[3], offset[3];
        for (int axis = 0; axis < 3; axis++) {
            file_origin[axis] =
                coordinate_to_user(&list->coordinates, axis, -list->subject->scene->origin[axis]);
        }
        user_point_to_pose(&list->coordinates, file_origin, offset);
        json_put(root, "normalized", json_true());
        json_put(root, "scale", json_real(list->coordinates.scale));
        json_put(root, "offset", numbers_json(offset, 3));
    }
    return true;
}

static json_t *names_json(const char *const *names, size_t count) {
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) {
        char number[24];
        (void)snprintf(number, sizeof number, "%zu", i + 1);
        json_put(&object, number, json_text(names[i]));
    }
    return object;
}

static void camera_put(json_t **frame, const ShotList *list, size_t index, bool has_own_lens) {
    const size_t time = index / list->shots.count;
    const CameraPose pose = shot_list_at(list, index % list->shots.count, time).pose;
    angle_put(frame, &pose.intrinsics);
    if (has_own_lens) {
        intrinsics_put(frame, &pose.intrinsics);
    }
    if (list->subject->has_times) {
        json_put(frame, "time", json_real(subject_seconds(list->subject, time)));
    }
    const Matrix *matrix = &pose.to_world;
    json_put(frame, "transform_matrix",
             json_pack("[o,o,o,o]", numbers_json(matrix->m[0], 4), numbers_json(matrix->m[1], 4),
                       numbers_json(matrix->m[2], 4), numbers_json((double[]){0, 0, 0, 1}, 4)));
}

static bool frames_put(json_t **root, const ShotList *list, const char *path,
                       const TesseraPosesDesc *desc, Error *error) {
    const bool has_own_lenses = !shares_one_lens(list);
    json_t *frames = json_array();
    bool is_put = true;
    for (size_t i = 0; is_put && i < list->shots.count * list->subject->time_count; i++) {
        const char *image = desc->image_paths ? desc->image_paths[i] : NULL;
        const char *depth = desc->depth_paths ? desc->depth_paths[i] : NULL;
        json_t *frame = json_object();
        is_put =
            (image || error_in_field(error, "image_paths", "frame %zu has no path", i)) &&
            path_put(&frame, "file_path", path, image, desc->format != TESSERA_POSES_NERF, error) &&
            (!depth || path_put(&frame, "depth_file_path", path, depth, true, error));
        camera_put(&frame, list, i, has_own_lenses);
        json_list_add(&frames, frame);
    }
    json_put(root, "frames", frames);
    return is_put;
}

static bool note_put(json_t **root, const char *note, Error *error) {
    json_error_t failure;
    json_t *value = json_loads(note, JSON_DECODE_ANY, &failure);
    if (!value) {
        return error_in_field(error, "note", "the note is not valid JSON: %s", failure.text);
    }
    json_put(root, "tessera", value);
    return true;
}

/* Readers take a lens at the top for that of every frame, so it stands there only if it is. */
static bool document_fill(json_t **root, const ShotList *list, const TesseraSequenceInfo *info,
                          const char *path, const TesseraPosesDesc *desc, Error *error) {
    if (shares_one_lens(list)) {
        angle_put(root, &list->shots.items->pose.intrinsics);
        intrinsics_put(root, &list->shots.items->pose.intrinsics);
    }
    if (!bounds_put(root, list, error) || (desc->note && !note_put(root, desc->note, error))) {
        return false;
    }
    json_put(root, "objects", names_json(info->object_names, info->object_count));
    json_put(root, "materials", names_json(info->material_names, info->material_count));
    return frames_put(root, list, path, desc, error) &&
           (*root || error_set(error, STATUS_SYSTEM, "out of memory"));
}

bool poses_write(const ShotList *list, const TesseraSequenceInfo *info, const char *path,
                 const TesseraPosesDesc *desc, Error *error) {
    if (!path) {
        return error_in_field(error, "path", "no poses file is named");
    }
    if ((unsigned)desc->format > TESSERA_POSES_NERF) {
        return error_in_field(error, "format", "there is no such format of poses");
    }
    OutputFile file;
    if (!output_file_open(&file, path, error)) {
        return false;
    }
    json_t *root = json_object();
    const bool is_filled = document_fill(&root, list, info, path, desc, error);
    char *text =
        is_filled ? json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(DOUBLE_DIGITS)) : NULL;
    json_decref(root);
    if (!text) {
        output_file_discard(&file);
        return is_filled && error_set(error, STATUS_SYSTEM, "out of memory");
    }
    (void)fprintf(file.stream, "%s\n", text);
    free(text);
    return output_file_commit(&file, error);
}
