#include <string.h>
#include <strings.h>

#include "api/poses.h"
#include "base/input_file.h"
#include "base/json.h"
#include "scene/scene_limits.h"

#define RIGHT_ANGLE_TOLERANCE 0.01 /* Files are often written to three or four places. */
#define MOST_SLOPE 1e6             /* Of a ray from the camera's axis, and its inverse the least. */

enum {
    NERF_FRAME_SIDE = 800 /* Its files give no size. */
};

/* A key of the frame overrides that of the file. */
typedef struct FrameKeys {
    const json_t *frame, *file;
} FrameKeys;

static const json_t *key_find(FrameKeys keys, const char *key) {
    const json_t *value = json_object_get(keys.frame, key);
    return value ? value : json_object_get(keys.file, key);
}

static double key_number(FrameKeys keys, const char *key, double otherwise) {
    const json_t *value = key_find(keys, key);
    return value ? json_number_value(value) : otherwise;
}

static bool numbers_check(const json_t *object, Error *error) {
    static const struct {
        const char *key;
        double above, below;
        const char *meaning;
    } KEYS[] = {
        {"w", 0, LIMIT_FRAME_SIDE + 1, "a width in pixels, up to 32768"},
        {"h", 0, LIMIT_FRAME_SIDE + 1, "a height in pixels, up to 32768"},
        {"fl_x", 0, INFINITY, "a focal length in pixels, above 0"},
        {"fl_y", 0, INFINITY, "a focal length in pixels, above 0"},
        {"cx", -INFINITY, INFINITY, "a number of pixels"},
        {"cy", -INFINITY, INFINITY, "a number of pixels"},
        {"camera_angle_x", 0, M_PI, "an angle in radians, between 0 and pi"},
        {"camera_angle_y", 0, M_PI, "an angle in radians, between 0 and pi"},
    };
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const json_t *value = json_object_get(object, KEYS[i].key);
        const double number = json_number_value(value);
        if (value && !(json_is_number(value) && number > KEYS[i].above && number < KEYS[i].below)) {
            return error_set(error, STATUS_BAD_INPUT, "\"%s\" must be %s", KEYS[i].key,
                             KEYS[i].meaning);
        }
    }
    return true;
}

static bool model_check(FrameKeys keys, Error *error) {
    static const char *const PINHOLES[] = {"PINHOLE", "SIMPLE_PINHOLE", "OPENCV",     "FULL_OPENCV",
                                           "RADIAL",  "SIMPLE_RADIAL",  "PERSPECTIVE"};
    const char *model = json_is_true(key_find(keys, "is_fisheye"))
                            ? "OPENCV_FISHEYE"
                            : json_string_value(key_find(keys, "camera_model"));
    for (size_t i = 0; model && i < COUNT_OF(PINHOLES); i++) {
        if (strcasecmp(model, PINHOLES[i]) == 0) {
            return true;
        }
    }
    return !model || error_set(error, STATUS_BAD_INPUT,
                               "its camera is \"%.64s\", and only pinhole cameras are read", model);
}

static bool is_distorted(FrameKeys keys) {
    static const char *const TERMS[] = {"k1", "k2", "k3", "k4", "p1", "p2"};
    bool distorted = false;
    for (size_t i = 0; i < COUNT_OF(TERMS); i++) {
        distorted |= key_number(keys, TERMS[i], 0) != 0;
    }
    return distorted;
}

/* 0 if `object` does not give it. An angle that only repeats the file's says nothing new. */
static double focal_of(const json_t *object, const json_t *file, int axis, double side) {
    const char *angle_key = axis == 0 ? "camera_angle_x" : "camera_angle_y";
    const json_t *focal = json_object_get(object, axis == 0 ? "fl_x" : "fl_y");
    const json_t *angle = json_object_get(object, angle_key);
    if (focal) {
        return json_number_value(focal);
    }
    const bool is_new = angle && !json_equal(angle, json_object_get(file, angle_key));
    return is_new ? side / 2 / tan(json_number_value(angle) / 2) : 0;
}

/* As the file has them. Without a size, twice the principal point is the best sign of one. */
static bool intrinsics_read(FrameKeys keys, const TesseraViewDesc *view, Intrinsics *lens,
                            Error *error) {
    const double width = key_number(
        keys, "w", 2 * key_number(keys, "cx", (view->width ? view->width : NERF_FRAME_SIDE) / 2.0));
    const double usual_height = view->width ? width * view->height / view->width : width;
    const double height = key_number(keys, "h", 2 * key_number(keys, "cy", usual_height / 2));
    if (fmin(width, height) < 1 || fmax(width, height) > LIMIT_FRAME_SIDE ||
        width * height > LIMIT_FRAME_PIXELS) {
        return error_set(
            error, STATUS_BAD_INPUT,
            "its size is %gx%g; it must have sides from 1 to %d, and at most %d pixels", width,
            height, LIMIT_FRAME_SIDE, LIMIT_FRAME_PIXELS);
    }
    *lens = intrinsics_of_fov(view->fov > 0.0f ? view->fov : DEFAULT_FOV, (int)lround(width),
                              (int)lround(height));
    if (view->fov > 0.0f) {
        return true;
    }
    double x = focal_of(keys.frame, keys.file, 0, width);
    double y = focal_of(keys.frame, keys.file, 1, height);
    if (x == 0 && y == 0) {
        x = focal_of(keys.file, NULL, 0, width);
        y = focal_of(keys.file, NULL, 1, height);
    }
    lens->focal_x = x > 0 ? x : y;
    lens->focal_y = y > 0 ? y : x;
    lens->centre_x = key_number(keys, "cx", lens->centre_x);
    lens->centre_y = key_number(keys, "cy", lens->centre_y);
    if (lens->focal_x == 0) {
        return error_in_field(error, "fov", "it has no \"camera_angle_x\" and no \"fl_x\"");
    }
    const double across = (fabs(lens->centre_x) + width) / lens->focal_x;
    const double upwards = (fabs(lens->centre_y) + height) / lens->focal_y;
    return (fmax(across, upwards) < MOST_SLOPE && fmin(across, upwards) > 1 / MOST_SLOPE) ||
           error_set(error, STATUS_BAD_INPUT, "its field of view is too wide or too narrow");
}

/* A frame of another shape shows more, and never less. */
static void intrinsics_resize(Intrinsics *lens, int width, int height) {
    if (width == 0 || (width == lens->width && height == lens->height)) {
        return;
    }
    const double scale = fmin((double)width / lens->width, (double)height / lens->height);
    *lens = (Intrinsics){
        .width = width,
        .height = height,
        .focal_x = lens->focal_x * scale,
        .focal_y = lens->focal_y * scale,
        .centre_x = (lens->centre_x - lens->width / 2.0) * scale + width / 2.0,
        .centre_y = (lens->centre_y - lens->height / 2.0) * scale + height / 2.0,
    };
}

static bool rigid_check(const Matrix *matrix, Error *error) {
    const Affine map = matrix_to_affine(*matrix);
    const float lean = fabsf(vec3_dot(map.x, map.y)) + fabsf(vec3_dot(map.y, map.z)) +
                       fabsf(vec3_dot(map.z, map.x));
    if (!(lean < RIGHT_ANGLE_TOLERANCE)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the axes of \"transform_matrix\" are not at right angles");
    }
    return affine_determinant(&map) > 0.0f ||
           error_set(error, STATUS_BAD_INPUT,
                     "\"transform_matrix\" mirrors; a camera has x to the right and y up, and "
                     "looks along -z");
}

static bool matrix_read(const json_t *rows, Matrix *matrix, Error *error) {
    const size_t count = json_array_size(rows);
    bool is_matrix = count == 3 || count == 4;
    bool is_affine = true;
    for (size_t i = 0; is_matrix && i < 4 * count; i++) {
        const json_t *row = json_array_get(rows, i / 4), *entry = json_array_get(row, i % 4);
        const double value = json_number_value(entry);
        is_matrix =
            json_array_size(row) == 4 && json_is_number(entry) && fabs(value) <= LARGEST_COORDINATE;
        if (i < 12) {
            matrix->m[i / 4][i % 4] = value;
        } else {
            is_affine &= fabs(value - (i == 15)) < RIGHT_ANGLE_TOLERANCE;
        }
    }
    if (!is_matrix || !is_affine) {
        return error_set(error, STATUS_BAD_INPUT, "\"transform_matrix\" must %s",
                         is_matrix ? "end in the row 0, 0, 0, 1; is it transposed?"
                                   : "be four rows of four numbers, within 1e18");
    }
    double lengths[3];
    pose_unscale(matrix, lengths);
    return rigid_check(matrix, error);
}

static bool frame_read(FrameKeys keys, const TesseraViewDesc *view, CameraPose *pose,
                       Error *error) {
    if (!matrix_read(json_object_get(keys.frame, "transform_matrix"), &pose->to_world, error) ||
        !numbers_check(keys.frame, error) || !model_check(keys, error) ||
        !intrinsics_read(keys, view, &pose->intrinsics, error)) {
        return false;
    }
    intrinsics_resize(&pose->intrinsics, view->width, view->height);
    return true;
}

static bool frames_read(const json_t *file, Place place, const TesseraViewDesc *view,
                        GivenPoses *poses, Error *error) {
    const json_t *frames = json_object_get(file, "frames");
    const size_t count = json_array_size(frames);
    if (count < 1 || count > LIMIT_SEQUENCE_FRAMES) {
        return error_at(error, place, "it must have a list \"frames\" of 1 to %d poses",
                        LIMIT_SEQUENCE_FRAMES);
    }
    if (!numbers_check(file, error) || !array_reserve(&poses->list, count, error)) {
        return error_wrap(error, place);
    }
    for (; poses->list.count < count; poses->list.count++) {
        const FrameKeys keys = {json_array_get(frames, poses->list.count), file};
        if (!frame_read(keys, view, &poses->list.items[poses->list.count], error)) {
            char frame[32];
            (void)snprintf(frame, sizeof frame, "frame %zu", poses->list.count);
            error_locate(error, (Place){frame, 0});
            return error_wrap(error, place);
        }
        if (is_distorted(keys) &&
            !warnings_add(&poses->warnings, place, error, "lens distortion is ignored")) {
            return false;
        }
    }
    return true;
}

bool poses_read(const TesseraSequenceDesc *sequence, const TesseraViewDesc *view, GivenPoses *poses,
                Error *error) {
    const Place place = {sequence->poses_path, 0};
    Bytes bytes;
    if (!input_file_read(place.file, &bytes, error)) {
        return false;
    }
    json_t *file = json_file_parse_foreign(place.file, bytes.data, bytes.size, error);
    free(bytes.data);
    if (!file) {
        return false;
    }
    const bool is_misfit =
        json_is_true(json_object_get(file, "normalized")) && !sequence->normalize;
    const bool is_read =
        frames_read(file, place, view, poses, error) &&
        (!is_misfit || warnings_add(&poses->warnings, place, error,
                                    "its poses are of a normalised scene, and this one is not"));
    json_decref(file);
    return is_read;
}

void given_poses_free(GivenPoses *poses) {
    array_free(&poses->list);
    warnings_free(&poses->warnings);
}
