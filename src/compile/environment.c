/* Environment maps and the grids by which they are sampled, apart from any world.
 *
 * A grid holds only the light above the map's mean, which BSDF sampling finds badly. Karlik et
 * al. 2019, MIS Compensation. */
#include "base/parallel.h"
#include "compile/compile.h"
#include "kernel/light/light_far.h"

enum {
    GRID_MAX_SIDE = 512, /* Finer grids cost more in cache misses than they save in noise. */
};

/* A block and a facing are each some 20 degrees wide, so light a little under the horizon counts.
 */
#define COSINE_SLACK 0.2f
#define LEAST_COSINE 0.02f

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

/* The same for a table whose rows hold their weights. */
static double cdf_table_accumulate(float *table, uint32_t columns, uint32_t rows) {
    for (uint32_t row = 0; row < rows; row++) {
        table[row + 1] = (float)cdf_accumulate(&table[cdf_row_start(columns, rows, row)], columns);
    }
    return cdf_accumulate(table, rows);
}

static size_t grid_size(const FarLight *light) {
    return map_block_start(light, MAP_BLOCKS) - light->first_cdf;
}

typedef struct MapBlock {
    double light; /* Radiance summed over solid angle. */
    Vec3 direction;
} MapBlock;

typedef struct GridFill {
    const LightView *view;
    const FarLight *light;
    float *cdfs;
    float floor; /* The radiance that is left to BSDF sampling. */
    MapBlock blocks[MAP_BLOCKS];
} GridFill;

/* Gives each cell of a block its brightness. */
static void block_look(void *context, size_t block) {
    GridFill *fill = context;
    const FarLight *light = fill->light;
    const uint32_t width = map_block_width(light), height = map_block_height(light);
    const uint32_t left = block % MAP_BLOCK_COLUMNS * width;
    const uint32_t top = (uint32_t)block / MAP_BLOCK_COLUMNS * height;
    float *table = &fill->cdfs[map_block_start(light, (uint32_t)block)];
    memset(table, 0, cdf_table_size(width, height) * sizeof *table);
    for (uint32_t y = 0; y < height && top + y < light->rows; y++) {
        float *line = &table[cdf_row_start(width, height, y) + 1];
        double sum = 0.0;
        for (uint32_t x = 0; x < width && left + x < light->columns; x++) {
            line[x] = cell_brightness(fill->view, light, left + x, top + y);
            sum += line[x];
        }
        fill->blocks[block].light += sum * cell_solid_angle(light, top + y);
    }
}

/* Makes a table of what lies above the floor, and finds where that is centred. */
static void block_accumulate(void *context, size_t block) {
    GridFill *fill = context;
    const FarLight *light = fill->light;
    const uint32_t width = map_block_width(light), height = map_block_height(light);
    const uint32_t left = block % MAP_BLOCK_COLUMNS * width;
    const uint32_t top = (uint32_t)block / MAP_BLOCK_COLUMNS * height;
    float *table = &fill->cdfs[map_block_start(light, (uint32_t)block)];
    for (uint32_t y = 0; y < height && top + y < light->rows; y++) {
        float *line = &table[cdf_row_start(width, height, y) + 1];
        const float solid_angle = cell_solid_angle(light, top + y);
        for (uint32_t x = 0; x < width; x++) {
            line[x] = max_float(line[x] - fill->floor, 0.0f) * solid_angle;
        }
    }
    fill->blocks[block].light = cdf_table_accumulate(table, width, height);
    const GridChoice median = cdf_table_sample(table, width, height, &(Vec2){0.5f, 0.5f});
    const Vec2 p =
        vec2(saturate_float(((float)(left + median.column) + 0.5f) / (float)light->columns),
             saturate_float(((float)(top + median.row) + 0.5f) / (float)light->rows));
    fill->blocks[block].direction =
        light->kind == FAR_LAT_LONG ? lat_long_direction(p) : equal_area_direction(p);
}

static Vec3 facing_normal(uint32_t facing) {
    const uint32_t column = facing % FACING_SIDE, row = facing / FACING_SIDE;
    const Vec2 p = vec2((2.0f * (float)column + 1.0f) / FACING_SIDE - 1.0f,
                        (2.0f * (float)row + 1.0f) / FACING_SIDE - 1.0f);
    const float height = 1.0f - fabsf(p.x) - fabsf(p.y);
    const Vec2 upper = height < 0.0f ? octahedron_fold(p) : p;
    return vec3_normalize(vec3(upper.x, upper.y, height));
}

/* Returns the total of its weights. */
static double facing_accumulate(const GridFill *fill, uint32_t facing) {
    float *table = &fill->cdfs[map_facing_start(fill->light, facing)];
    const Vec3 normal = facing_normal(facing);
    for (uint32_t i = 0; i < MAP_BLOCKS; i++) {
        const float cosine = vec3_dot(normal, fill->blocks[i].direction) + COSINE_SLACK;
        const float weight = facing == FACING_ALL_ROUND ? 1.0f : max_float(cosine, LEAST_COSINE);
        const uint32_t start =
            cdf_row_start(MAP_BLOCK_COLUMNS, MAP_BLOCK_ROWS, i / MAP_BLOCK_COLUMNS);
        table[start + 1 + i % MAP_BLOCK_COLUMNS] = (float)fill->blocks[i].light * weight;
    }
    return cdf_table_accumulate(table, MAP_BLOCK_COLUMNS, MAP_BLOCK_ROWS);
}

/* Returns the light that the grid holds. Its floor is a share of the map's mean. */
static float grid_build_above(const LightView *view, const FarLight *light, float floor_share,
                              float *cdfs) {
    GridFill fill = {.view = view, .light = light};
    fill.cdfs = cdfs;
    parallel_for(MAP_BLOCKS, block_look, &fill);
    double total = 0.0;
    for (uint32_t i = 0; i < MAP_BLOCKS; i++) {
        total += fill.blocks[i].light;
    }
    fill.floor = floor_share * (float)(total / (4.0 * PI));
    parallel_for(MAP_BLOCKS, block_accumulate, &fill);
    for (uint32_t facing = 0; facing < FACING_ALL_ROUND; facing++) {
        (void)facing_accumulate(&fill, facing);
    }
    return (float)facing_accumulate(&fill, FACING_ALL_ROUND);
}

/* Returns the light that needs samples. An even map has none, but portals still draw on its grid,
 * and tables of no weight would give cells outside the map. */
static float grid_build(const LightView *view, const FarLight *light, float *cdfs) {
    const float above_mean = grid_build_above(view, light, 1.001f, cdfs);
    if (above_mean == 0.0f) {
        (void)grid_build_above(view, light, 0.0f, cdfs);
    }
    return above_mean;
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
