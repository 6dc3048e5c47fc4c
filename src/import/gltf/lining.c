/* Parts primitives that line one another: single-sided faces laid back to back, as SketchUp makes
 * them. Draco rounds each primitive on a grid of its own, so that the inner faces come through the
 * outer ones, unseen by the camera, and shut out all of their light. */
#include "import/gltf/geometry.h"
#include "kernel/sampling/hash.h"

/* Lengths are in cells. */
#define CELLS_ACROSS 512.0f
#define ROUNDING 0.25f /* A step of 11 bits, the coarsest grid in common use. */
#define OPPOSITE_COSINE (-0.99f)

enum {
    LONGEST_SEARCH = 32 /* Of one chain, so that no file takes quadratic time. */
};

typedef struct GridVertex {
    Vec3 place, normal;
    uint32_t shape;
    uint32_t next; /* In its chain: one more than an index, or 0. */
} GridVertex;

/* A hash of cells, with a chain for each vertex that it can hold. */
typedef struct VertexGrid {
    GridVertex *vertices;
    uint32_t *chains;
    size_t count;
} VertexGrid;

static uint32_t *grid_chain(const VertexGrid *grid, int x, int y, int z) {
    const uint32_t hash =
        hash_combine(hash_combine(hash_mix((uint32_t)x), (uint32_t)y), (uint32_t)z);
    return &grid->chains[hash_mix(hash) * grid->count >> 32];
}

static bool chain_has_twin(const VertexGrid *grid, uint32_t link, const GridVertex *vertex) {
    for (int searched = 0; link > 0 && searched < LONGEST_SEARCH; searched++) {
        const GridVertex *other = &grid->vertices[link - 1];
        if (other->shape != vertex->shape &&
            vec3_dot(other->normal, vertex->normal) < OPPOSITE_COSINE &&
            vec3_largest(vec3_abs(vec3_sub(other->place, vertex->place))) <= ROUNDING) {
            return true;
        }
        link = other->next;
    }
    return false;
}

static bool grid_has_twin(const VertexGrid *grid, const GridVertex *vertex) {
    const Vec3 p = vertex->place;
    bool found = false;
    for (int x = (int)(p.x - ROUNDING); x <= (int)(p.x + ROUNDING); x++) {
        for (int y = (int)(p.y - ROUNDING); y <= (int)(p.y + ROUNDING); y++) {
            for (int z = (int)(p.z - ROUNDING); z <= (int)(p.z + ROUNDING); z++) {
                found = found || chain_has_twin(grid, *grid_chain(grid, x, y, z), vertex);
            }
        }
    }
    return found;
}

/* One with no vertices, for a shape that cannot be a lining. */
static Mesh candidate_mesh(const Scene *scene, size_t index) {
    const Shape *shape = &scene->rig->shapes.items[index].shape;
    const Mesh *mesh = &scene->meshes.items[shape->mesh];
    return shape->single_sided && mesh->normals ? *mesh : (Mesh){0};
}

/* A mesh that waits to be deformed may still hold what is no number. */
static float within_grid(float place) {
    return fminf(fmaxf(place, 0.0f), CELLS_ACROSS);
}

static void grid_fill(const VertexGrid *grid, const Scene *scene, size_t first_shape, Vec3 low,
                      float cell) {
    uint32_t count = 0;
    for (size_t k = first_shape; k < scene->rig->shapes.count; k++) {
        const Mesh mesh = candidate_mesh(scene, k);
        for (size_t i = 0; i < mesh.vertex_count; i++) {
            const Vec3 p = vec3_scale(vec3_sub(mesh.positions[i], low), 1.0f / cell);
            const Vec3 place = vec3(within_grid(p.x), within_grid(p.y), within_grid(p.z));
            uint32_t *chain = grid_chain(grid, (int)place.x, (int)place.y, (int)place.z);
            grid->vertices[count] = (GridVertex){place, mesh.normals[i], (uint32_t)k, *chain};
            *chain = ++count;
        }
    }
}

/* Each twin steps forward, which leaves the two as the sides of a thin wall. */
static void twins_part(const VertexGrid *grid, const Scene *scene, size_t first_shape, float step) {
    const GridVertex *vertex = grid->vertices;
    for (size_t k = first_shape; k < scene->rig->shapes.count; k++) {
        const Mesh mesh = candidate_mesh(scene, k);
        for (size_t i = 0; i < mesh.vertex_count; i++, vertex++) {
            if (grid_has_twin(grid, vertex)) {
                mesh.positions[i] = vec3_madd(mesh.normals[i], step, mesh.positions[i]);
            }
        }
    }
}

bool linings_part(GltfReader *reader, size_t first_shape) {
    const Scene *scene = reader->scene;
    Bounds bounds = bounds_empty();
    VertexGrid grid = {0};
    size_t candidates = 0;
    for (size_t k = first_shape; k < scene->rig->shapes.count; k++) {
        const Mesh mesh = candidate_mesh(scene, k);
        bounds = bounds_union(bounds, mesh_vertex_bounds(&mesh));
        grid.count += mesh.vertex_count;
        candidates += mesh.vertex_count > 0;
    }
    const float cell = vec3_largest(bounds_size(bounds)) / CELLS_ACROSS;
    if (candidates < 2 || !isnormal(cell)) {
        return !reader->failed;
    }
    grid.vertices = reader_allocate(reader, grid.count, sizeof *grid.vertices);
    grid.chains = reader_allocate(reader, grid.count, sizeof *grid.chains);
    if (grid.vertices && grid.chains) {
        grid_fill(&grid, scene, first_shape, bounds.low, cell);
        twins_part(&grid, scene, first_shape, 0.5f * ROUNDING * cell);
    }
    free(grid.vertices);
    free(grid.chains);
    return !reader->failed;
}
