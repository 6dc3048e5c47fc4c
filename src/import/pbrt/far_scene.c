#include "import/pbrt/far_scene.h"

#include "import/origin.h"

enum {
    SAMPLED_THINGS = 255,
    SAMPLED_VERTICES = 64,
};

static Bounds sampled_bounds(const Scene *scene, const Shape *shape) {
    if (shape->mesh == NO_INDEX) {
        return shape_bounds(scene, shape);
    }
    const Mesh *mesh = &scene->meshes.items[shape->mesh];
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < mesh->vertex_count; i += 1 + mesh->vertex_count / SAMPLED_VERTICES) {
        bounds = bounds_include(bounds, affine_point(&shape->transform, mesh->positions[i]));
    }
    return bounds;
}

/* How far from the eye it reaches. */
static float reach_of(Bounds bounds, Vec3 eye) {
    const float reach =
        vec3_length(vec3_sub(bounds_centre(bounds), eye)) + 0.5f * vec3_length(bounds_size(bounds));
    return isfinite(reach) ? reach : INFINITY;
}

static int compare_reaches(const void *left, const void *right) {
    const float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* One shape stands for each sampled instance. */
static size_t instances_sample(const Scene *scene, Vec3 eye, float *reaches) {
    const Instance *sampled[SAMPLED_THINGS];
    size_t pending = 0, count = 0;
    for (size_t i = 0; i < scene->instances.count;
         i += 1 + scene->instances.count / SAMPLED_THINGS) {
        sampled[pending++] = &scene->instances.items[i];
    }
    uint32_t last_object = NO_INDEX;
    for (size_t i = 0; pending > 0 && i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        for (size_t k = shape->object != last_object ? pending : 0; k-- > 0;) {
            if (sampled[k]->object == shape->object) {
                reaches[count++] = reach_of(
                    affine_bounds(&sampled[k]->to_world, sampled_bounds(scene, shape)), eye);
                sampled[k] = sampled[--pending];
            }
        }
        last_object = shape->object;
    }
    return count;
}

/* The median leaves out a ground plane or a dome that is far larger than the rest. */
bool far_scene_detect(const Scene *scene, double origin[3]) {
    const Vec3 eye = scene->cameras.items[0].to_world.origin;
    float reaches[2 * SAMPLED_THINGS];
    size_t count = instances_sample(scene, eye, reaches);
    for (size_t i = 0; i < scene->shapes.count; i += 1 + scene->shapes.count / SAMPLED_THINGS) {
        if (scene->shapes.items[i].object == NO_INDEX) {
            reaches[count++] = reach_of(sampled_bounds(scene, &scene->shapes.items[i]), eye);
        }
    }
    qsort(reaches, count, sizeof *reaches, compare_reaches);
    return count > 0 &&
           origin_choose((double[]){eye.x, eye.y, eye.z}, reaches[(count - 1) / 2], origin);
}

static Matrix shift_by(const double offset[3], double sign) {
    return matrix_translation(sign * offset[0], sign * offset[1], sign * offset[2]);
}

static Affine rounded(PbrtReader *reader, Matrix matrix) {
    const Affine affine = matrix_to_affine(matrix);
    if (!isfinite(affine.origin.x) || !isfinite(affine.origin.y) || !isfinite(affine.origin.z)) {
        report_error(&reader->report, ((Place){reader->files.scene_path, 0}),
                     "the position of a shape is not finite");
    }
    return affine;
}

void far_scene_place(PbrtReader *reader) {
    Scene *scene = reader->scene;
    ObjectPivot *objects = reader->is_far ? report_allocate(&reader->report, (Place){0},
                                                            scene->object_count, sizeof *objects)
                                          : NULL;
    size_t curve_shapes = 0;
    for (size_t i = 0; objects && i < scene->shapes.count; i++) {
        Shape *shape = &scene->shapes.items[i];
        Matrix exact = reader->exact_shapes.items[i];
        if (shape->mesh != NO_INDEX) {
            exact =
                matrix_multiply(exact, shift_by(reader->mesh_drafts.items[shape->mesh].pivot, 1));
        } else if (shape_is_curves(shape)) {
            exact =
                matrix_multiply(exact, shift_by(reader->curve_pivots.items[curve_shapes++].at, 1));
        }
        ObjectPivot *object = shape->object != NO_INDEX ? &objects[shape->object] : NULL;
        if (object && !object->is_set) {
            *object = (ObjectPivot){true, {exact.m[0][3], exact.m[1][3], exact.m[2][3]}};
        }
        shape->transform = rounded(
            reader, matrix_multiply(shift_by(object ? object->at : scene->origin, -1), exact));
    }
    for (size_t i = 0; objects && i < scene->instances.count; i++) {
        Instance *instance = &scene->instances.items[i];
        const Matrix exact = matrix_multiply(reader->exact_instances.items[i],
                                             shift_by(objects[instance->object].at, 1));
        instance->to_world = rounded(reader, matrix_multiply(shift_by(scene->origin, -1), exact));
    }
    reader->object_pivots = objects;
}
