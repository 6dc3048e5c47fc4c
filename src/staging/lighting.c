#include "staging/lighting.h"

/* Beside a room's own lamp, the studio is only a fill light of this share of its brightness. */
#define ROOM_STUDIO_SHARE 0.5f
#define ROOM_LEAST_LIGHT 1e-3f

/* How much of a shadow is framed, in heights of what casts it. */
#define LONGEST_SHADOW 1.5f /* A low sun must not shrink the model. */
#define SOFT_SHADOW 0.55f   /* All round. */

static bool source_is_environment(const LightSource *source) {
    return source->kind == SOURCE_SKY || source->kind == SOURCE_EQUAL_AREA ||
           source->kind == SOURCE_LAT_LONG;
}

static Affine affine_compose(const Affine *left, Matrix right) {
    return matrix_to_affine(matrix_multiply(matrix_from_affine(left), right));
}

/* `to_world` places a lat-long map. */
static LightSource map_source(SourceKind kind, const Affine *to_world) {
    /* As pbrt's tools convert between the two. */
    const Matrix equal_area_to_lat_long = {{{0, -1, 0, 0}, {0, 0, 1, 0}, {1, 0, 0, 0}}};
    return (LightSource){.kind = kind,
                         .strength = rgb_grey(1.0f),
                         .to_world = kind == SOURCE_EQUAL_AREA
                                         ? affine_compose(to_world, equal_area_to_lat_long)
                                         : *to_world};
}

/* A photographer sets the lights up round the camera. */
static void studio_place(Lighting *lighting, const Affine *upright, const Affine *camera) {
    const float heading = atan2f(-vec3_dot(camera->x, upright->z), vec3_dot(camera->x, upright->x));
    const Affine turned =
        affine_compose(upright, matrix_rotation(heading / RADIANS_PER_DEGREE, 0, 1, 0));
    lighting->kind = LIGHTING_STUDIO;
    lighting->replacement = map_source(SOURCE_LAT_LONG, &turned);
    lighting->studio_view_height = vec3_dot(vec3_normalize(camera->z), upright->y);
}

static void studio_dim_for_room(Lighting *lighting, const Survey *survey) {
    const float fill = ROOM_STUDIO_SHARE * survey->own_light;
    if (survey->is_room && fill > ROOM_LEAST_LIGHT && fill < 1.0f && lighting->scale <= 0.0f) {
        lighting->scale = roundf(fill * 1000.0f) / 1000.0f;
        lighting->chose_scale = true;
    }
}

Lighting lighting_choose(const Subject *subject, const TesseraViewDesc *view, SourceKind map_kind,
                         const Affine *upright, const Affine *camera) {
    const Vec3 pole = vec3_cross(upright->z, upright->x); /* Down, in a left-handed world. */
    Lighting lighting = {
        .turn =
            matrix_to_affine(matrix_rotation(view->environment_rotation, pole.x, pole.y, pole.z)),
        .scale = view->environment_scale,
    };
    const Scene *scene = subject->scene;
    bool has_light = false;
    for (size_t i = 0; i < scene->sources.count; i++) {
        const bool is_kept = subject_keeps(subject, &scene->sources.items[i]);
        has_light |= is_kept;
        lighting.keeps_file_lights |= is_kept && !source_is_environment(&scene->sources.items[i]);
    }
    if (view->environment) {
        lighting.kind = LIGHTING_MAP;
        lighting.replacement = map_source(map_kind, upright);
    } else if (view->has_sky) {
        lighting.kind = LIGHTING_SKY;
        lighting.replacement = (LightSource){.kind = SOURCE_SKY,
                                             .strength = rgb_grey(view->sky),
                                             .image = NO_INDEX,
                                             .to_world = affine_identity()};
    } else if (view->studio) {
        studio_place(&lighting, upright, camera);
    } else if (scene->is_model && !has_light) {
        lighting.chose_studio = true;
        studio_place(&lighting, upright, camera);
        studio_dim_for_room(&lighting, &subject->survey);
    }
    return lighting;
}

size_t lighting_sources(const Lighting *lighting, const Subject *subject, const Scene *posed,
                        LightSource *sources) {
    size_t count = 0;
    for (size_t i = 0; i < posed->sources.count; i++) {
        const LightSource source = posed->sources.items[i];
        if (subject_keeps(subject, &source) &&
            (lighting->kind == LIGHTING_OWN || !source_is_environment(&source))) {
            sources[count++] = source;
        }
    }
    if (!rgb_is_black(lighting->replacement.strength)) {
        sources[count++] = lighting->replacement;
    }
    for (LightSource *source = sources; source < sources + count; source++) {
        if (source_is_environment(source)) {
            source->to_world =
                affine_compose(&lighting->turn, matrix_from_affine(&source->to_world));
            if (lighting->scale > 0.0f) {
                source->strength = rgb_scale(source->strength, lighting->scale);
            }
        }
    }
    return count;
}

/* The distant light that is brightest on the floor, or NULL. */
static const LightSource *sun_find(const Subject *subject, Vec3 up) {
    const Scene *scene = subject_scene(subject);
    const LightSource *sun = NULL;
    float strongest = 0.0f;
    for (size_t i = 0; i < scene->sources.count && !subject->no_lights; i++) {
        const LightSource *source = &scene->sources.items[i];
        const float on_floor = -rgb_luminance(source->strength) * vec3_dot(source->direction, up);
        if (source->kind == SOURCE_DISTANT && on_floor > strongest) {
            strongest = on_floor;
            sun = source;
        }
    }
    return sun;
}

bool lighting_measure(const Subject *subject, Gauge gauge, Error *error) {
    if (subject->floor != TESSERA_FLOOR_SHADOW) {
        return subject_measure(subject, gauge, error);
    }
    const Affine upright = upright_of_scene(subject->scene, subject->up);
    const Vec3 up = upright.y;
    ShadowCast cast = {.gauge = gauge, .floor = subject_floor_centre(subject, up), .up = up};
    const LightSource *sun = sun_find(subject, up);
    if (sun) {
        const float descent = -vec3_dot(sun->direction, up);
        const Vec3 level = vec3_madd(up, descent, sun->direction);
        const float stretch = 1.0f / max_float(descent, vec3_length(level) / LONGEST_SHADOW);
        cast.falls[cast.count++] = vec3_madd(level, stretch, vec3_negate(up));
    }
    for (; !sun && cast.count < MOST_SHADOWS; cast.count++) {
        const float turn = 2.0f * PI * (float)cast.count / MOST_SHADOWS;
        cast.falls[cast.count] =
            affine_vector(&upright, vec3(SOFT_SHADOW * cosf(turn), -1, SOFT_SHADOW * sinf(turn)));
    }
    return subject_measure(subject, gauge_with_shadow(&cast), error);
}

bool environment_map_kind(int width, int height, SourceKind *kind, Error *error) {
    *kind = width == height ? SOURCE_EQUAL_AREA : SOURCE_LAT_LONG;
    return width == height || abs(width - 2 * height) <= 1 ||
           error_in_field(error, "environment",
                          "the map is %dx%d; it must be 2:1 (lat-long) or square (equal-area)",
                          width, height);
}
