/* What stands round a scene: which way is up, the environment and the floor. */
#include "math/matrix.h"
#include "staging/stage.h"

#define STRAIGHT_DOWN_COSINE 0.98f
#define GROUND_REFLECTANCE 0.35f
#define GROUND_HALF_SIDE 200.0f /* In radii of the model, as is the gap. */
#define GROUND_GAP 2e-4f        /* Keeps a flat underside from fighting with the floor. */

static Vec3 axis_vector(int axis, float sign) {
    return vec3(axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0);
}

/* Cameras are often pitched and seldom rolled, so leaning sideways counts against an axis. */
static Vec3 axis_nearest(Vec3 up, Vec3 right) {
    int best = 1;
    float best_score = -INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const float score = fabsf(vec3_at(up, axis)) - 2.0f * fabsf(vec3_at(right, axis));
        if (score > best_score) {
            best = axis;
            best_score = score;
        }
    }
    return axis_vector(best, copysignf(1.0f, vec3_at(up, best)));
}

static Vec3 world_up(const Scene *scene, const StagingOptions *options, const Affine *camera) {
    const Vec3 model_up = axis_vector(scene->z_up ? 2 : 1, 1.0f);
    const bool plan_view =
        fabsf(vec3_dot(vec3_normalize(camera->z), model_up)) > STRAIGHT_DOWN_COSINE;
    if (options->up != UP_FROM_FILE || (scene->is_model && (!options->has_look_at || plan_view))) {
        return model_up;
    }
    if (options->has_look_at) {
        const double *up = options->look_at + 6;
        return axis_nearest(vec3((float)up[0], (float)up[1], (float)up[2]), vec3(0, 0, 0));
    }
    return axis_nearest(vec3_normalize(camera->y), vec3_normalize(camera->x));
}

/* It does not turn with the camera, so the light stays put while the view goes round. */
Affine upright_frame(const Scene *scene, const StagingOptions *options, const SceneCamera *camera) {
    const Vec3 up = world_up(scene, options, &camera->to_world);
    const Vec3 front = vec3_abs(vec3(up.z, up.x, up.y));
    const bool right_handed = affine_determinant(&camera->to_world) < 0.0f;
    return (Affine){
        .x = right_handed ? vec3_cross(up, front) : vec3_cross(front, up), .y = up, .z = front};
}

static bool source_is_environment(const LightSource *source) {
    return source->kind == SOURCE_SKY || source->kind == SOURCE_EQUAL_AREA ||
           source->kind == SOURCE_LAT_LONG;
}

static void environment_remove(Scene *scene) {
    size_t kept = 0;
    for (size_t i = 0; i < scene->sources.count; i++) {
        if (!source_is_environment(&scene->sources.items[i])) {
            scene->sources.items[kept++] = scene->sources.items[i];
        }
    }
    scene->sources.count = kept;
}

static Affine affine_compose(const Affine *left, Matrix right) {
    return matrix_to_affine(matrix_multiply(matrix_from_affine(left), right));
}

/* `to_world` places a lat-long map. Takes over the texels. */
static bool environment_add_map(Scene *scene, TextureImage map, Affine to_world, Error *error) {
    if (!array_push(&scene->images, map, error)) {
        free((void *)map.texels);
        return false;
    }
    const bool is_square = map.width == map.height;
    if (!is_square && abs(map.width - 2 * map.height) > 1) {
        return error_set(
            error, STATUS_BAD_INPUT,
            "--env: the map is %dx%d; it must be 2:1 (lat-long) or square (equal-area)", map.width,
            map.height);
    }
    /* As pbrt's tools convert between the two. */
    const Matrix equal_area_to_lat_long = {{{0, -1, 0, 0}, {0, 0, 1, 0}, {1, 0, 0, 0}}};
    const LightSource source = {
        .kind = is_square ? SOURCE_EQUAL_AREA : SOURCE_LAT_LONG,
        .strength = rgb_grey(1.0f),
        .image = (uint32_t)scene->images.count - 1,
        .to_world = is_square ? affine_compose(&to_world, equal_area_to_lat_long) : to_world,
    };
    return array_push(&scene->sources, source, error);
}

/* A photographer moves the lights with the camera. */
static bool environment_add_studio(Scene *scene, const Affine *upright, const Affine *camera,
                                   Error *error) {
    const float heading = atan2f(-vec3_dot(camera->x, upright->z), vec3_dot(camera->x, upright->x));
    const Affine turned =
        affine_compose(upright, matrix_rotation(heading / RADIANS_PER_DEGREE, 0, 1, 0));
    const float view_height = vec3_dot(vec3_normalize(camera->z), upright->y);
    TextureImage map;
    return studio_paint(view_height, &map, error) && environment_add_map(scene, map, turned, error);
}

static bool environment_replace(Scene *scene, const StagingOptions *options, const Affine *upright,
                                const Affine *camera, Error *error) {
    environment_remove(scene);
    if (options->environment.texels) {
        return environment_add_map(scene, options->environment, *upright, error);
    }
    if (options->studio) {
        return environment_add_studio(scene, upright, camera, error);
    }
    const LightSource sky = {.kind = SOURCE_SKY,
                             .strength = rgb_grey(options->sky),
                             .image = NO_INDEX,
                             .to_world = affine_identity()};
    return options->sky <= 0.0f || array_push(&scene->sources, sky, error);
}

bool surroundings_light(Scene *scene, const StagingOptions *options, const SceneCamera *camera,
                        Error *error) {
    const Affine upright = upright_frame(scene, options, camera);
    if ((options->environment.texels || options->studio || options->has_sky) &&
        !environment_replace(scene, options, &upright, &camera->to_world, error)) {
        return false;
    }
    const Vec3 pole = vec3_cross(upright.z, upright.x); /* Down, in a left-handed world. */
    const Affine turn =
        matrix_to_affine(matrix_rotation(options->environment_rotation, pole.x, pole.y, pole.z));
    for (size_t i = 0; i < scene->sources.count; i++) {
        LightSource *source = &scene->sources.items[i];
        if (source_is_environment(source)) {
            source->to_world = affine_compose(&turn, matrix_from_affine(&source->to_world));
            if (options->environment_scale > 0.0f) {
                source->strength = rgb_scale(source->strength, options->environment_scale);
            }
        }
    }
    return true;
}

static bool ground_mesh(Mesh *mesh, Error *error) {
    static const Vec3 CORNERS[] = {{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}};
    static const uint32_t INDICES[] = {0, 1, 2, 0, 2, 3};
    mesh->positions = memory_zeroed(1, sizeof CORNERS, error);
    mesh->indices = memory_zeroed(1, sizeof INDICES, error);
    if (!mesh->positions || !mesh->indices) {
        return false;
    }
    memcpy(mesh->positions, CORNERS, sizeof CORNERS);
    memcpy(mesh->indices, INDICES, sizeof INDICES);
    mesh->vertex_count = COUNT_OF(CORNERS);
    mesh->triangle_count = COUNT_OF(INDICES) / 3;
    return true;
}

bool surroundings_add_ground(Scene *scene, const Survey *survey, const Affine *upright,
                             Error *error) {
    const float drop = 0.5f * fabsf(vec3_dot(bounds_size(survey->bounds), upright->y)) +
                       GROUND_GAP * survey->radius;
    const double half_side = GROUND_HALF_SIDE * survey->radius;
    Material material = material_default(MATERIAL_DIFFUSE);
    material.colour = input_float(GROUND_REFLECTANCE);
    Shape shape = shape_default();
    shape.transform = affine_compose(upright, matrix_scaling(half_side, half_side, half_side));
    shape.transform.origin = vec3_madd(upright->y, -drop, bounds_centre(survey->bounds));
    shape.mesh = (uint32_t)scene->meshes.count;
    shape.material = (uint32_t)scene->materials.count;
    return array_push(&scene->meshes, (Mesh){0}, error) &&
           ground_mesh(&scene->meshes.items[shape.mesh], error) &&
           array_push(&scene->materials, material, error) &&
           array_push(&scene->shapes, shape, error);
}
