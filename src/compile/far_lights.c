/* Distant lights, the sky, and the sampling grids of environment maps.
 *
 * A grid holds only the light above the map's mean, which BSDF sampling finds badly. Karlik et
 * al. 2019, MIS Compensation. */
#include "compile/compile.h"
#include "kernel/light/light_far.h"
#include "math/matrix.h"

enum {
    GRID_MAX_SIDE = 512 /* Finer grids cost more in cache misses than they save in noise. */
};

/* BSDF sampling also finds a map's light, but never a distant light's. */
#define DISTANT_PREFERENCE 8.0f

static float cell_solid_angle(const FarLight *light, uint32_t row) {
    const float cells = (float)(light->rows * light->columns);
    const float sine = sinf(PI * ((float)row + 0.5f) / (float)light->rows);
    return (light->kind == FAR_LAT_LONG ? 2.0f * PI * PI * sine : 4.0f * PI) / cells;
}

/* Looks up as rendering does, and often enough to see every texel that reaches into the cell. */
static float cell_brightness(const SceneView *view, const FarLight *light, uint32_t column,
                             uint32_t row) {
    const TextureImage *image = &view->shading.images[light->image];
    const uint32_t across = (image->width - 1U) / light->columns + 1;
    const uint32_t down = (image->height - 1U) / light->rows + 1;
    const uint32_t refinement = light->kind == FAR_LAT_LONG && across * down == 1 ? 2 : 1;
    const Vec2 looks = vec2((float)(across * refinement), (float)(down * refinement));
    float sum = 0.0f;
    for (uint32_t y = 0; y < down * refinement; y++) {
        for (uint32_t x = 0; x < across * refinement; x++) {
            const Vec2 p =
                vec2(((float)column + ((float)x + 0.5f) / looks.x) / (float)light->columns,
                     ((float)row + ((float)y + 0.5f) / looks.y) / (float)light->rows);
            sum += rgb_mean(environment_lookup(view, light, p));
        }
    }
    return min_float(sum / (looks.x * looks.y), 1e30f);
}

/* Turns the `count` weights after `sums[0]` into running sums up to 1, and returns their total. */
static double sums_accumulate(float *sums, uint32_t count) {
    double total = 0.0;
    for (uint32_t i = 1; i <= count; i++) {
        total += sums[i];
    }
    double running = 0.0;
    sums[0] = 0.0f;
    for (uint32_t i = 1; i <= count; i++) {
        running += sums[i];
        sums[i] = total > 0.0 ? (float)(running / total) : (float)i / (float)count;
    }
    return total;
}

static size_t grid_size(const FarLight *light) {
    return light->rows + 1 + (size_t)light->rows * (light->columns + 1);
}

/* Returns the light that the grid holds: radiance summed over solid angle. */
static float grid_build(const SceneView *view, const FarLight *light, float *sums) {
    float *rows = &sums[light->first_sum];
    float *cells = rows + light->rows + 1;
    const size_t stride = light->columns + 1;
#pragma omp parallel for if (light->rows > 64)
    for (uint32_t row = 0; row < light->rows; row++) {
        for (uint32_t column = 0; column < light->columns; column++) {
            cells[row * stride + column + 1] = cell_brightness(view, light, column, row);
        }
    }
    double mean = 0.0;
    for (uint32_t row = 0; row < light->rows; row++) {
        const double share = cell_solid_angle(light, row) / (4.0 * PI);
        for (uint32_t column = 1; column <= light->columns; column++) {
            mean += cells[row * stride + column] * share;
        }
    }
    for (uint32_t row = 0; row < light->rows; row++) {
        float *line = &cells[row * stride];
        for (uint32_t column = 1; column <= light->columns; column++) {
            line[column] = max_float(line[column] - 1.001f * (float)mean, 0.0f);
        }
        rows[row + 1] = (float)sums_accumulate(line, light->columns) * cell_solid_angle(light, row);
    }
    return (float)sums_accumulate(rows, light->rows);
}

static FarLight map_light_make(const Scene *scene, const LightSource *source, size_t *sum_count) {
    const TextureImage *image = &scene->images.items[source->image];
    const double shrink = 1.0 / cbrtf(fabsf(affine_determinant(&source->to_world)));
    Matrix to_world = matrix_multiply(matrix_from_affine(&source->to_world),
                                      matrix_scaling(shrink, shrink, shrink));
    Matrix to_map;
    if (!isnormal(shrink) || !matrix_invert(to_world, &to_map)) {
        to_world = to_map = matrix_identity();
    }
    const FarLight light = {
        .to_world = matrix_to_affine(to_world),
        .to_map = matrix_to_affine(to_map),
        .strength = source->strength,
        .kind = source->kind == SOURCE_LAT_LONG ? FAR_LAT_LONG : FAR_EQUAL_AREA,
        .image = source->image,
        .columns = (uint32_t)clamp_int(image->width, 1, 2 * GRID_MAX_SIDE),
        .rows = (uint32_t)clamp_int(image->height, 1, GRID_MAX_SIDE),
        .first_sum = (uint32_t)*sum_count,
    };
    *sum_count += grid_size(&light);
    return light;
}

/* On entry each probability holds the light's strength. What a far light gives a point indoors
 * cannot be told from that, so near lights get half of the samples and weak far ones a share. */
static void share_samples(LightView *view, FarLight *lights) {
    float total = 0.0f;
    float lit_count = 0.0f;
    for (uint32_t i = 0; i < view->far_count; i++) {
        total += lights[i].probability;
        lit_count += lights[i].probability > 0.0f ? 1.0f : 0.0f;
    }
    view->near_probability *= lit_count > 0.0f ? 0.5f : 1.0f;
    for (uint32_t i = 0; i < view->far_count; i++) {
        if (lights[i].probability > 0.0f) {
            const float share = lerp_float(lights[i].probability / total, 1.0f / lit_count, 0.25f);
            lights[i].probability = (1.0f - view->near_probability) * share;
        }
    }
}

bool far_lights_compile(const Scene *scene, CompiledScene *compiled, Error *error) {
    LightView *view = &compiled->view.lights;
    FarLight *lights = memory_zeroed(scene->sources.count, sizeof *lights, error);
    view->far = lights;
    if (!lights) {
        return false;
    }
    for (size_t i = 0; i < scene->sources.count; i++) {
        const LightSource *source = &scene->sources.items[i];
        if (source->kind == SOURCE_SKY) {
            view->sky = rgb_add(view->sky, source->strength);
        } else if (source->kind == SOURCE_DISTANT) {
            lights[view->far_count++] = (FarLight){.strength = source->strength,
                                                   .direction = vec3_negate(source->direction),
                                                   .kind = FAR_DISTANT};
        } else if (source->kind == SOURCE_EQUAL_AREA || source->kind == SOURCE_LAT_LONG) {
            lights[view->far_count++] = map_light_make(scene, source, &compiled->counts.sums);
        }
    }
    float *sums = memory_aligned(compiled->counts.sums, sizeof *sums, error);
    view->sums = sums;
    if (!sums) {
        return false;
    }
    for (uint32_t i = 0; i < view->far_count; i++) {
        lights[i].probability = lights[i].kind == FAR_DISTANT
                                    ? DISTANT_PREFERENCE * rgb_mean(lights[i].strength)
                                    : grid_build(&compiled->view, &lights[i], sums);
    }
    share_samples(view, lights);
    if (view->far_count > 0 || !rgb_is_black(view->sky)) {
        compiled->view.features |= FEATURE_FAR_LIGHTS;
    }
    return true;
}
