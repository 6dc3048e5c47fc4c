/* Environment maps and the grids by which they are sampled, apart from any world.
 *
 * A grid holds only the light above the map's mean, which BSDF sampling finds badly. Karlik et
 * al. 2019, MIS Compensation. */
#include "base/parallel.h"
#include "compile/compile.h"
#include "kernel/light/light_far.h"

enum {
    GRID_MAX_SIDE = 512, /* Finer grids cost more in cache misses than they save in noise. */
    ROWS_PER_TASK = 8,
};

static float cell_solid_angle(const FarLight *light, uint32_t row) {
    const float cells = (float)(light->rows * light->columns);
    const float sine = sinf(PI * ((float)row + 0.5f) / (float)light->rows);
    return (light->kind == FAR_LAT_LONG ? 2.0f * PI * PI * sine : 4.0f * PI) / cells;
}

/* Looks up as rendering does, and often enough to see every texel that reaches into the cell. */
static float cell_brightness(const LightView *view, const FarLight *light, uint32_t column,
                             uint32_t row) {
    const TextureImage *image = &view->maps[light->map];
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

/* Turns the `count` weights after `cdf[0]` into a CDF, and returns their total. */
static double cdf_accumulate(float *cdf, uint32_t count) {
    double total = 0.0;
    for (uint32_t i = 1; i <= count; i++) {
        total += cdf[i];
    }
    double running = 0.0;
    cdf[0] = 0.0f;
    for (uint32_t i = 1; i <= count; i++) {
        running += cdf[i];
        cdf[i] = total > 0.0 ? (float)(running / total) : (float)i / (float)count;
    }
    return total;
}

static size_t grid_size(const FarLight *light) {
    return light->rows + 1 + (size_t)light->rows * (light->columns + 1);
}

typedef struct GridFill {
    const LightView *view;
    const FarLight *light;
    float *cells;
} GridFill;

static void fill_rows(void *context, size_t first, size_t end) {
    const GridFill *fill = context;
    const FarLight *light = fill->light;
    for (size_t row = first; row < end; row++) {
        float *line = &fill->cells[row * (light->columns + 1)];
        for (uint32_t column = 0; column < light->columns; column++) {
            line[column + 1] = cell_brightness(fill->view, light, column, (uint32_t)row);
        }
    }
}

/* Returns the light that the grid holds: radiance summed over solid angle. */
static float grid_build(const LightView *view, const FarLight *light, float *cdfs) {
    float *rows = &cdfs[light->first_cdf];
    float *cells = rows + light->rows + 1;
    const size_t stride = light->columns + 1;
    parallel_ranges(light->rows, ROWS_PER_TASK, fill_rows, &(GridFill){view, light, cells});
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
        rows[row + 1] = (float)cdf_accumulate(line, light->columns) * cell_solid_angle(light, row);
    }
    return (float)cdf_accumulate(rows, light->rows);
}

bool source_has_map(const LightSource *source) {
    return source->kind == SOURCE_EQUAL_AREA || source->kind == SOURCE_LAT_LONG;
}

static FarLightKind map_kind(const LightSource *source) {
    return source->kind == SOURCE_LAT_LONG ? FAR_LAT_LONG : FAR_EQUAL_AREA;
}

/* Maps of one image share its texels, and those behind portals its grid too. */
static void map_add(const LightSource *source, const TextureImage *image, PreparedMaps *maps,
                    TextureImage *images, SceneCounts *counts) {
    for (size_t i = 0; source->has_portal && i < maps->count; i++) {
        const PreparedMap *map = &maps->items[i];
        if (map->scene_image == source->image && !rgb_is_black(map->light.strength)) {
            return;
        }
    }
    uint32_t index = 0;
    while (index < counts->lights.maps && images[index].texels != image->texels) {
        index++;
    }
    counts->lights.maps += index == counts->lights.maps;
    images[index] = *image;
    const FarLight light = {
        .strength = source->strength,
        .kind = map_kind(source),
        .map = index,
        .columns = (uint32_t)clamp_int(image->width, 1, 2 * GRID_MAX_SIDE),
        .rows = (uint32_t)clamp_int(image->height, 1, GRID_MAX_SIDE),
        .first_cdf = (uint32_t)counts->lights.cdfs,
    };
    counts->lights.cdfs += grid_size(&light);
    maps->items[maps->count++] = (PreparedMap){source->image, light};
}

ScenePart *environment_of_sources(const LightSource *sources, size_t count,
                                  const TextureImage *scene_images, Error *error) {
    size_t map_count = 0;
    for (size_t i = 0; i < count; i++) {
        map_count += source_has_map(&sources[i]);
    }
    SceneArrays arrays = {0};
    PreparedMaps maps = {.items = memory_zeroed(map_count, sizeof(PreparedMap), error)};
    TextureImage *images = memory_zeroed(map_count, sizeof *images, error);
    float *cdfs = NULL;
    if (maps.items && images) {
        for (size_t i = 0; i < count; i++) {
            if (source_has_map(&sources[i])) {
                map_add(&sources[i], &scene_images[sources[i].image], &maps, images,
                        &arrays.counts);
            }
        }
        cdfs = memory_aligned(arrays.counts.lights.cdfs, sizeof *cdfs, error);
    }
    if (!cdfs) {
        free(maps.items);
        free(images);
        return NULL;
    }
    arrays.view.lights = (LightView){.maps = images, .cdfs = cdfs};
    for (size_t i = 0; i < maps.count; i++) {
        FarLight *light = &maps.items[i].light;
        light->probability = grid_build(&arrays.view.lights, light, cdfs);
    }
    ScenePart *part = scene_part_create(&arrays, GROUP_ENVIRONMENT, error);
    if (!part) {
        free(maps.items);
        return NULL;
    }
    part->maps = maps;
    return part;
}

ScenePart *environment_compile(TextureImage map, SourceKind kind, float strength, Error *error) {
    const LightSource source = {.kind = kind, .strength = rgb_grey(strength)};
    ScenePart *part = environment_of_sources(&source, 1, &map, error);
    if (!part) {
        free((void *)map.texels);
        return NULL;
    }
    part->maps.owned_texels = (void *)map.texels;
    return part;
}

static bool same_colour(Rgb a, Rgb b) {
    return a.r == b.r && a.g == b.g && a.b == b.b;
}

const FarLight *environment_find(const ScenePart *environment, const LightSource *source) {
    const FarLight *found = NULL;
    for (size_t i = 0; i < environment->maps.count; i++) {
        const PreparedMap *map = &environment->maps.items[i];
        if (map->scene_image == source->image && map->light.kind == map_kind(source) &&
            (!found || same_colour(map->light.strength, source->strength))) {
            found = &map->light;
        }
    }
    return found;
}
