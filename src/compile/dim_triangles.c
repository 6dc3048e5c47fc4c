/* Finds the triangles on which an emissive map is black, or nearly, so that they need no light
 * each. They still shine when a ray hits them, so a wrong guess here costs noise and never bias. */
#include <sys/param.h>

#include "base/parallel.h"
#include "compile/compile.h"
#include "kernel/texture/texture_image.h"

enum {
    MOST_CELLS = 256, /* Along a side of a map. */
    ROWS_PER_TASK = 16,
    TRIANGLES_PER_TASK = 8192,
};

/* Of the mean over the cells. So dim cells hold at most this share of a map's light. */
#define DIM_SHARE 0.05

/* A summed-area table that counts the bright cells of an image. Crow 1984. */
typedef struct BrightCells {
    const TextureImage *image;
    int cell_width, cell_height, columns, rows;
    float *table; /* One row and column more than the cells. NULL until it is needed. */
} BrightCells;

static float *table_at(const BrightCells *cells, int column, int row) {
    return &cells->table[row * (cells->columns + 1) + column];
}

/* Not below the largest channel of any texel, as it is stored. */
static float cell_peak(const BrightCells *cells, int column, int row) {
    const TextureImage *image = cells->image;
    const bool has_bytes = image->format == TEXEL_GREY8 || image->format == TEXEL_RGBA8;
    const int left = column * cells->cell_width, top = row * cells->cell_height;
    const int right = MIN(left + cells->cell_width, image->width);
    uint32_t bits = 0;
    float peak = 0.0f;
    for (int y = top; y < MIN(top + cells->cell_height, image->height); y++) {
        for (int x = left; has_bytes && x < right; x++) {
            bits |= image_bytes(image, image_index(image, x, y));
        }
        for (int x = left; !has_bytes && x < right; x++) {
            peak = max_float(image->format == TEXEL_RGBA_FLOAT
                                 ? rgb_largest(image_texel(image, x, y))
                                 : ((const float *)image->texels)[image_index(image, x, y)],
                             peak);
        }
    }
    return has_bytes ? (float)((bits | bits >> 8 | bits >> 16) & 0xff) / 255.0f : peak;
}

typedef struct PeakSearch {
    const BrightCells *cells;
    const ImageLookup *lookup;
} PeakSearch;

static void find_peaks(void *context, size_t first, size_t end) {
    const PeakSearch *search = context;
    for (int row = (int)first; row < (int)end; row++) {
        for (int column = 0; column < search->cells->columns; column++) {
            *table_at(search->cells, column + 1, row + 1) =
                encoded_to_linear(search->lookup->encoding, search->lookup->gamma,
                                  cell_peak(search->cells, column, row));
        }
    }
}

static bool bright_cells_find(const TextureImage *image, const ImageLookup *lookup,
                              BrightCells *cells, Error *error) {
    *cells = (BrightCells){image, howmany(image->width, MOST_CELLS),
                           .cell_height = howmany(image->height, MOST_CELLS)};
    cells->columns = howmany(image->width, cells->cell_width);
    cells->rows = howmany(image->height, cells->cell_height);
    const size_t size = (size_t)(cells->columns + 1) * (cells->rows + 1);
    cells->table = memory_zeroed(size, sizeof *cells->table, error);
    if (!cells->table) {
        return false;
    }
    parallel_ranges(cells->rows, ROWS_PER_TASK, find_peaks, &(PeakSearch){cells, lookup});
    double total = 0;
    for (size_t i = 0; i < size; i++) {
        total += cells->table[i];
    }
    const double dim = DIM_SHARE * total / (cells->columns * cells->rows);
    for (int row = 1; row <= cells->rows; row++) {
        float in_row = 0.0f;
        for (int column = 1; column <= cells->columns; column++) {
            in_row += *table_at(cells, column, row) > dim ? 1.0f : 0.0f;
            *table_at(cells, column, row) = *table_at(cells, column, row - 1) + in_row;
        }
    }
    return true;
}

/* From `first` up to but not including `end`. */
typedef struct CellRun {
    int first, end;
} CellRun;

/* The cells on one axis that a triangle with these coordinates reads, to within a texel. */
static CellRun cells_under(Vec3 corners, Wrap wrap, int texels, int cell_size) {
    const float low = -vec3_largest(vec3_negate(corners)), high = vec3_largest(corners);
    const bool repeats = wrap == WRAP_REPEAT || wrap == WRAP_MIRROR;
    const float period = repeats ? floorf(low) : 0.0f;
    float from = saturate_float(low - period), to = saturate_float(high - period);
    if ((repeats && !(high - period <= 1.0f)) || wrap == WRAP_OCTAHEDRAL) {
        from = 0.0f, to = 1.0f;
    } else if (wrap == WRAP_MIRROR && fraction_of(0.5f * period) > 0.0f) {
        const float mirrored = 1.0f - to;
        to = 1.0f - from, from = mirrored;
    }
    const int first = clamp_int((int)(from * (float)texels - 0.5f), 0, texels - 1);
    const int last = clamp_int((int)(to * (float)texels + 0.5f), 0, texels - 1);
    return (CellRun){first / cell_size, last / cell_size + 1};
}

typedef struct MappedMesh {
    const Mesh *mesh;
    const Texture *texture;
    const BrightCells *cells;
    uint32_t *is_bright;
} MappedMesh;

static void test_triangles(void *context, size_t first, size_t end) {
    const MappedMesh *mapped = context;
    const Mesh *mesh = mapped->mesh;
    const Texture *texture = mapped->texture;
    const BrightCells *cells = mapped->cells;
    const Vec2 *uvs =
        texture->mapping == MAPPING_SECOND_UV && mesh->second_uvs ? mesh->second_uvs : mesh->uvs;
    for (size_t i = first; i < end; i++) {
        Vec3 st[3];
        for (size_t corner = 0; corner < 3; corner++) {
            const Vec2 uv = uvs[mesh->indices[3 * i + corner]];
            st[corner] = affine_point(&texture->to_texture, vec3(uv.x, uv.y, 0.0f));
        }
        const CellRun x = cells_under(vec3(st[0].x, st[1].x, st[2].x), texture->lookup.wrap_s,
                                      cells->image->width, cells->cell_width);
        const CellRun y =
            cells_under(vec3(1.0f - st[0].y, 1.0f - st[1].y, 1.0f - st[2].y),
                        texture->lookup.wrap_t, cells->image->height, cells->cell_height);
        mapped->is_bright[i] =
            *table_at(cells, x.end, y.end) - *table_at(cells, x.first, y.end) >
            *table_at(cells, x.end, y.first) - *table_at(cells, x.first, y.first);
    }
}

/* NULL unless the shape is a mesh that glows by an image. Rays must be able to hit it, and all of
 * its triangles must have one strength. */
static const Texture *emissive_map(const ShadingView *shading, const ShapeCopy *copy) {
    const Emission *emission = &copy->shape->emission;
    if (!shape_emits(copy->shape) || emission->radiance.texture == NO_INDEX ||
        emission->power > 0.0f || !copy->mesh || !copy->mesh->uvs ||
        copy->first_primitive == NO_INDEX) {
        return NULL;
    }
    const Texture *node = &shading->textures[emission->radiance.texture];
    const bool by_uv = node->mapping == MAPPING_UV || node->mapping == MAPPING_SECOND_UV;
    return node->kind == TEXTURE_IMAGE && by_uv && !node->lookup.invert &&
                   node->lookup.channel != CHANNEL_ALPHA
               ? node
               : NULL;
}

typedef ARRAY(uint32_t) LightIndices;

static bool number_lights(ShapeCopy *copy, const Texture *texture, const BrightCells *cells,
                          LightIndices *indices, Error *error) {
    const uint32_t count = copy->mesh->triangle_count;
    if (!array_reserve(indices, indices->count + count, error)) {
        return false;
    }
    uint32_t *own = &indices->items[indices->count];
    parallel_ranges(count, TRIANGLES_PER_TASK, test_triangles,
                    &(MappedMesh){copy->mesh, texture, cells, own});
    uint32_t bright = 0;
    for (uint32_t i = 0; i < count; i++) {
        own[i] = own[i] ? ++bright : 0;
    }
    if (bright < count) {
        copy->first_light_index = (uint32_t)indices->count;
        copy->light_count = bright + 1;
        indices->count += count;
    }
    return true;
}

bool dim_triangles_find(SceneLayout *layout, SceneArrays *arrays, Error *error) {
    const ShadingView *shading = &arrays->view.shading;
    BrightCells *of_images = memory_zeroed(arrays->counts.shading.images, sizeof *of_images, error);
    LightIndices indices = {0};
    bool ok = of_images != NULL;
    for (size_t i = 0; ok && i < layout->copies.count; i++) {
        ShapeCopy *copy = &layout->copies.items[i];
        const Texture *texture = emissive_map(shading, copy);
        if (texture) {
            const uint32_t image = texture->lookup.image;
            BrightCells *cells = &of_images[image];
            ok = (cells->table ||
                  bright_cells_find(&shading->images[image], &texture->lookup, cells, error)) &&
                 number_lights(copy, texture, cells, &indices, error);
        }
    }
    for (size_t i = 0; of_images && i < arrays->counts.shading.images; i++) {
        free(of_images[i].table);
    }
    free(of_images);
    arrays->view.lights.indices = indices.items;
    arrays->counts.lights.indices = indices.count;
    return ok;
}
