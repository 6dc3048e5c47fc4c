#include "scene/scene.h"

#include "scene/animation.h"
#include "scene/rig.h"

Scene scene_empty(void) {
    const SceneSettings settings = {
        .width = 1280,
        .height = 720,
        .spp = 16,
        .max_depth = 5,
        .filter = {.kind = PIXEL_FILTER_GAUSSIAN, .radius = {1.5f, 1.5f}, .sigma = 0.5f},
        .exposure = 1.0f,
        .max_component = INFINITY,
        .crop_window = {0.0f, 1.0f, 0.0f, 1.0f},
    };
    return (Scene){.settings = settings};
}

void measurement_free(Measurement *measurement) {
    free(measurement->polars);
    free(measurement->azimuths);
    free(measurement->ndf.values);
    free(measurement->projected_area.values);
    free(measurement->visible_normals.values);
    free(measurement->colours.values);
    *measurement = (Measurement){0};
}

void scene_free(Scene *scene) {
    for (size_t i = 0; i < scene->measurements.count; i++) {
        measurement_free(&scene->measurements.items[i]);
    }
    array_free(&scene->measurements);
    for (size_t i = 0; i < scene->cameras.count; i++) {
        free(scene->cameras.items[i].name);
    }
    for (size_t i = 0; i < scene->meshes.count; i++) {
        mesh_free(&scene->meshes.items[i]);
    }
    for (size_t i = 0; i < scene->images.count; i++) {
        free((void *)scene->images.items[i].texels);
    }
    for (size_t i = 0; i < scene->label_names.count; i++) {
        free(scene->label_names.items[i]);
    }
    for (size_t i = 0; i < scene->material_names.count; i++) {
        free(scene->material_names.items[i]);
    }
    for (size_t i = 0; i < scene->variant_names.count; i++) {
        free(scene->variant_names.items[i]);
    }
    for (size_t i = 0; i < scene->animations.count; i++) {
        animation_free(&scene->animations.items[i]);
    }
    rig_free(scene->rig);
    scene->rig = NULL;
    array_free(&scene->animations);
    array_free(&scene->variant_names);
    array_free(&scene->label_names);
    array_free(&scene->material_names);
    array_free(&scene->cameras);
    array_free(&scene->meshes);
    array_free(&scene->curve_segments);
    array_free(&scene->ribbon_normals);
    array_free(&scene->shapes);
    array_free(&scene->instances);
    array_free(&scene->motions);
    free(scene->lens);
    free(scene->aperture);
    scene->lens = NULL;
    scene->aperture = NULL;
    array_free(&scene->materials);
    array_free(&scene->textures);
    array_free(&scene->images);
    array_free(&scene->media);
    array_free(&scene->volumes);
    array_free(&scene->bricks);
    array_free(&scene->voxels);
    array_free(&scene->blackbody);
    array_free(&scene->sources);
}

uint32_t scene_add_label(Scene *scene, const char *name, Error *error) {
    char *copy = string_format(error, "%s", name ? name : "");
    if (!copy || !array_push(&scene->label_names, copy, error)) {
        free(copy);
        return 0;
    }
    return (uint32_t)scene->label_names.count;
}

bool scene_name_material(Scene *scene, uint32_t material, const char *name, Error *error) {
    while (scene->material_names.count <= material) {
        if (!array_push(&scene->material_names, NULL, error)) {
            return false;
        }
    }
    char **slot = &scene->material_names.items[material];
    free(*slot);
    *slot = string_format(error, "%s", name);
    return *slot != NULL;
}

Shape shape_default(void) {
    return (Shape){
        .transform = affine_identity(),
        .object = NO_INDEX,
        .mesh = NO_INDEX,
        .emission = {.radiance = input_float(0.0f)},
        .alpha = input_float(1.0f),
        .inside = NO_INDEX,
        .outside = NO_INDEX,
    };
}

float lens_camera_fov(const SceneCamera *camera, int width, int height) {
    const double shorter = camera->lens_field * fmin(width, height) / hypot(width, height);
    return (float)(atan(shorter / 2) * 360 / M_PI);
}

/* The least box round the swept part of a quadric, in its own space. */
static Bounds sector_bounds(const QuadricForm *form) {
    const float inner = form->kind == QUADRIC_CYLINDER ? form->radius
                        : form->kind == QUADRIC_DISK   ? form->inner_radius
                                                       : 0.0f;
    Bounds bounds = bounds_empty();
    for (int quarter = 0; quarter <= 4; quarter++) {
        const float phi = min_float(0.5f * PI * (float)quarter, form->phi_max);
        bounds = bounds_include(bounds, vec3(inner * cosf(phi), inner * sinf(phi), form->z_min));
        bounds = bounds_include(
            bounds, vec3(form->radius * cosf(phi), form->radius * sinf(phi), form->z_max));
    }
    return bounds;
}

/* A circle's reach along each axis is the length of that row of the map; so is a sphere's. */
static Bounds whole_quadric_bounds(const QuadricForm *form, const Affine *transform) {
    const Vec3 x = vec3_scale(transform->x, form->radius);
    const Vec3 y = vec3_scale(transform->y, form->radius);
    const Vec3 z = vec3_scale(transform->z, form->kind == QUADRIC_SPHERE ? form->radius : 0.0f);
    const Vec3 reach = vec3(vec3_length(vec3(x.x, y.x, z.x)), vec3_length(vec3(x.y, y.y, z.y)),
                            vec3_length(vec3(x.z, y.z, z.z)));
    const Bounds axis = {vec3(0.0f, 0.0f, form->z_min), vec3(0.0f, 0.0f, form->z_max)};
    const Bounds core = form->kind == QUADRIC_SPHERE
                            ? (Bounds){transform->origin, transform->origin}
                            : affine_bounds(transform, axis);
    return (Bounds){vec3_sub(core.low, reach), vec3_add(core.high, reach)};
}

Bounds quadric_bounds(const QuadricForm *form, const Affine *transform) {
    const Bounds whole = whole_quadric_bounds(form, transform);
    const Bounds sector = affine_bounds(transform, sector_bounds(form));
    return (Bounds){vec3_max(whole.low, sector.low), vec3_min(whole.high, sector.high)};
}

/* A Bezier curve lies within the hull of its points. */
static Bounds curves_bounds(const Scene *scene, const Shape *shape) {
    Bounds axes = bounds_empty();
    float width = 0.0f;
    for (uint32_t i = 0; i < shape->curves.count; i++) {
        const CurveSegment *segment = &scene->curve_segments.items[shape->curves.first + i];
        for (size_t k = 0; k < COUNT_OF(segment->points); k++) {
            axes = bounds_include(axes, affine_point(&shape->transform, segment->points[k]));
        }
        width = max_float(width, max_float(segment->widths[0], segment->widths[1]));
    }
    Affine turn = shape->transform;
    turn.origin = vec3(0.0f, 0.0f, 0.0f);
    const QuadricForm ball = {.kind = QUADRIC_SPHERE, .radius = 0.5f * width};
    const Bounds reach = whole_quadric_bounds(&ball, &turn);
    return (Bounds){vec3_add(axes.low, reach.low), vec3_add(axes.high, reach.high)};
}

Bounds shape_bounds(const Scene *scene, const Shape *shape) {
    if (shape_is_curves(shape)) {
        return curves_bounds(scene, shape);
    }
    if (shape->mesh == NO_INDEX) {
        return quadric_bounds(&shape->quadric, &shape->transform);
    }
    const Mesh *mesh = &scene->meshes.items[shape->mesh];
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        const Vec3 corner = mesh->positions[mesh->indices[i]];
        bounds = bounds_include(bounds, affine_point(&shape->transform, corner));
    }
    return bounds;
}

bool scene_bounds(const Scene *scene, Bounds *bounds, Error *error) {
    Bounds *objects = memory_zeroed(scene->object_count, sizeof *objects, error);
    if (!objects) {
        return false;
    }
    for (uint32_t i = 0; i < scene->object_count; i++) {
        objects[i] = bounds_empty();
    }
    *bounds = bounds_empty();
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        Bounds *owner = shape->object == NO_INDEX ? bounds : &objects[shape->object];
        *owner = bounds_union(*owner, shape_bounds(scene, shape));
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        const Instance *instance = &scene->instances.items[i];
        *bounds =
            bounds_union(*bounds, affine_bounds(&instance->to_world, objects[instance->object]));
    }
    free(objects);
    return true;
}
