#include "import/pbrt/loop_subdivision.h"

/* Half-edge h leaves vertex `indices[h]` for the next corner of face h / 3. */
typedef struct HalfEdgeMesh {
    Mesh mesh;
    uint32_t *twins;  /* The half-edge that runs back along each, or NO_INDEX. */
    uint32_t *starts; /* One that leaves each vertex: on a boundary, the one with no twin. */
} HalfEdgeMesh;

/* The neighbours of a vertex, counter-clockwise. */
typedef struct Ring {
    ARRAY(Vec3) points;
    bool open;
} Ring;

static uint32_t next(uint32_t edge) {
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static uint32_t previous(uint32_t edge) {
    return next(next(edge));
}

static Vec3 origin(const HalfEdgeMesh *surface, uint32_t edge) {
    return surface->mesh.positions[surface->mesh.indices[edge]];
}

typedef struct EdgeKey {
    uint64_t ends; /* The lower vertex, then the higher. */
    uint32_t edge;
} EdgeKey;

static int compare_keys(const void *left, const void *right) {
    const EdgeKey *a = left;
    const EdgeKey *b = right;
    return a->ends != b->ends ? (a->ends > b->ends) - (a->ends < b->ends)
                              : (a->edge > b->edge) - (a->edge < b->edge);
}

static bool find_twins(HalfEdgeMesh *surface, Error *error) {
    const uint32_t *indices = surface->mesh.indices;
    const uint32_t count = 3 * surface->mesh.triangle_count;
    EdgeKey *keys = memory_zeroed(count, sizeof *keys, error);
    surface->twins = memory_zeroed(count, sizeof *surface->twins, error);
    if (!keys || !surface->twins) {
        free(keys);
        return false;
    }
    for (uint32_t edge = 0; edge < count; edge++) {
        const uint64_t a = indices[edge];
        const uint64_t b = indices[next(edge)];
        keys[edge] = (EdgeKey){a < b ? a << 32 | b : b << 32 | a, edge};
        surface->twins[edge] = NO_INDEX;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t a = keys[i - 1].edge;
        const uint32_t b = keys[i].edge;
        if (keys[i - 1].ends == keys[i].ends && indices[a] != indices[b] &&
            surface->twins[a] == NO_INDEX) {
            surface->twins[a] = b;
            surface->twins[b] = a;
        }
    }
    free(keys);
    return true;
}

static bool find_starts(HalfEdgeMesh *surface, Error *error) {
    surface->starts = memory_zeroed(surface->mesh.vertex_count, sizeof *surface->starts, error);
    if (!surface->starts) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < surface->mesh.vertex_count; vertex++) {
        surface->starts[vertex] = NO_INDEX;
    }
    for (uint32_t edge = 0; edge < 3 * surface->mesh.triangle_count; edge++) {
        uint32_t *start = &surface->starts[surface->mesh.indices[edge]];
        *start = *start == NO_INDEX || surface->twins[edge] == NO_INDEX ? edge : *start;
    }
    return true;
}

static void surface_free(HalfEdgeMesh *surface) {
    mesh_free(&surface->mesh);
    free(surface->twins);
    free(surface->starts);
}

/* The ring is empty for a vertex of no face. */
static bool ring_gather(const HalfEdgeMesh *surface, uint32_t vertex, Ring *ring, Error *error) {
    const uint32_t start = surface->starts[vertex];
    ring->points.count = 0;
    ring->open = false;
    bool ok = true;
    for (uint32_t edge = start; ok && edge != NO_INDEX;) {
        const uint32_t back = previous(edge);
        ring->open = surface->twins[back] == NO_INDEX;
        ok = array_push(&ring->points, origin(surface, next(edge)), error) &&
             (!ring->open || array_push(&ring->points, origin(surface, back), error));
        edge = surface->twins[back] == start ? NO_INDEX : surface->twins[back];
    }
    return ok;
}

/* Warren's weight for each neighbour of an inner vertex. */
static float inner_weight(size_t valence) {
    return valence == 3 ? 3.0f / 16.0f : 3.0f / (8.0f * (float)valence);
}

/* Moves `centre` one level on, or all the way to the limit. */
static Vec3 ring_smooth(const Ring *ring, Vec3 centre, bool to_limit) {
    const size_t valence = ring->points.count;
    Vec3 pull = vec3(0, 0, 0);
    for (size_t i = 0; i < valence; i += ring->open ? valence - 1 : 1) {
        pull = vec3_add(pull, vec3_sub(ring->points.items[i], centre));
    }
    if (ring->open || valence == 0) {
        return vec3_madd(pull, to_limit ? 1.0f / 5.0f : 1.0f / 8.0f, centre);
    }
    const float weight = inner_weight(valence);
    return vec3_madd(pull, to_limit ? 1.0f / ((float)valence + 3.0f / (8.0f * weight)) : weight,
                     centre);
}

/* The weight of neighbour i in the tangent that leads inwards from a boundary. */
static float inward_weight(size_t i, size_t valence) {
    const bool on_boundary = i == 0 || i == valence - 1;
    const float angle = PI / (float)(valence - 1);
    switch (valence) {
    case 2:
        return 1.0f;
    case 3:
        return on_boundary ? 0.0f : 1.0f;
    case 4:
        return on_boundary ? -1.0f : 2.0f;
    default:
        return on_boundary ? -sinf(angle) : (2.0f - 2.0f * cosf(angle)) * sinf((float)i * angle);
    }
}

static Vec3 ring_normal(const Ring *ring, Vec3 centre) {
    const size_t valence = ring->points.count;
    Vec3 s = vec3(0, 0, 0);
    Vec3 t = vec3(0, 0, 0);
    for (size_t i = 0; i < valence; i++) {
        const Vec3 spoke = vec3_sub(ring->points.items[i], centre);
        const float angle = 2.0f * PI * (float)i / (float)valence;
        s = vec3_madd(spoke, ring->open ? (float)((i == valence - 1) - (i == 0)) : cosf(angle), s);
        t = vec3_madd(spoke, ring->open ? inward_weight(i, valence) : -sinf(angle), t);
    }
    const Vec3 normal = vec3_cross(s, t);
    const float size = vec3_largest(vec3_abs(normal));
    return isnormal(size) && isfinite(normal.x + normal.y + normal.z)
               ? vec3_normalize(vec3_scale(normal, 1.0f / size))
               : vec3(0, 0, 0);
}

static bool smooth_vertices(const HalfEdgeMesh *surface, bool to_limit, Vec3 *positions,
                            Error *error) {
    Ring ring = {0};
    bool ok = true;
    for (uint32_t vertex = 0; ok && vertex < surface->mesh.vertex_count; vertex++) {
        ok = ring_gather(surface, vertex, &ring, error);
        positions[vertex] = ring_smooth(&ring, surface->mesh.positions[vertex], to_limit);
    }
    array_free(&ring.points);
    return ok;
}

static Vec3 edge_point(const HalfEdgeMesh *surface, uint32_t edge) {
    const Vec3 ends = vec3_add(origin(surface, edge), origin(surface, next(edge)));
    const uint32_t twin = surface->twins[edge];
    if (twin == NO_INDEX) {
        return vec3_scale(ends, 0.5f);
    }
    const Vec3 wings = vec3_add(origin(surface, previous(edge)), origin(surface, previous(twin)));
    return vec3_madd(ends, 3.0f / 8.0f, vec3_scale(wings, 1.0f / 8.0f));
}

/* Each corner of a face gets a child, whose half-edges leave the corner, cross the face and come
 * back. The fourth child lies between those. These give a child's half-edge for a parent's. */
static uint32_t first_half(uint32_t edge) {
    return 12 * (edge / 3) + 3 * (edge % 3);
}

static uint32_t second_half(uint32_t edge) {
    return first_half(next(edge)) + 2;
}

static uint32_t from_middle(uint32_t edge) {
    return 12 * (edge / 3) + 9 + edge % 3;
}

static void split_edge(const HalfEdgeMesh *coarse, uint32_t edge, HalfEdgeMesh *fine) {
    const uint32_t twin = coarse->twins[edge];
    uint32_t *indices = fine->mesh.indices;
    const uint32_t middle = twin < edge ? indices[from_middle(twin)] : fine->mesh.vertex_count++;
    if (twin > edge) {
        fine->mesh.positions[middle] = edge_point(coarse, edge);
    }
    const uint32_t crossing = first_half(edge) + 1;
    indices[first_half(edge)] = coarse->mesh.indices[edge];
    indices[crossing] = indices[second_half(edge)] = indices[from_middle(edge)] = middle;
    fine->twins[first_half(edge)] = twin == NO_INDEX ? NO_INDEX : second_half(twin);
    fine->twins[second_half(edge)] = twin == NO_INDEX ? NO_INDEX : first_half(twin);
    fine->twins[crossing] = from_middle(previous(edge));
    fine->twins[from_middle(previous(edge))] = crossing;
}

static bool refine(HalfEdgeMesh *surface, Error *error) {
    const uint32_t edge_count = 3 * surface->mesh.triangle_count;
    size_t vertex_count = surface->mesh.vertex_count;
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        vertex_count += surface->twins[edge] > edge;
    }
    HalfEdgeMesh fine = {
        .mesh = {.triangle_count = 4 * surface->mesh.triangle_count,
                 .vertex_count = surface->mesh.vertex_count,
                 .indices = memory_zeroed(4 * (size_t)edge_count, sizeof(uint32_t), error),
                 .positions = memory_zeroed(vertex_count, sizeof(Vec3), error)},
        .twins = memory_zeroed(4 * (size_t)edge_count, sizeof(uint32_t), error),
    };
    const bool ok = fine.mesh.indices && fine.mesh.positions && fine.twins &&
                    smooth_vertices(surface, false, fine.mesh.positions, error);
    for (uint32_t edge = 0; ok && edge < edge_count; edge++) {
        split_edge(surface, edge, &fine);
    }
    surface_free(surface);
    *surface = fine;
    return ok && find_starts(surface, error);
}

/* Sums of huge coordinates overflow, and what is not finite stays so down to the limit. */
static bool check_finite(Vec3 point, Error *error) {
    return (isfinite(point.x) && isfinite(point.y) && isfinite(point.z)) ||
           error_set(error, STATUS_BAD_INPUT, "the points are too large to subdivide");
}

static bool move_to_limit(HalfEdgeMesh *surface, Error *error) {
    Mesh *mesh = &surface->mesh;
    Vec3 *limit = memory_zeroed(mesh->vertex_count, sizeof *limit, error);
    bool ok = limit && smooth_vertices(surface, true, limit, error);
    mesh->normals = mesh->positions; /* Its memory is free to hold them. */
    mesh->positions = limit;
    Ring ring = {0};
    for (uint32_t vertex = 0; ok && vertex < mesh->vertex_count; vertex++) {
        ok = check_finite(limit[vertex], error) && ring_gather(surface, vertex, &ring, error);
        mesh->normals[vertex] = ring_normal(&ring, limit[vertex]);
    }
    array_free(&ring.points);
    return ok;
}

bool loop_subdivide(Mesh *mesh, int levels, Error *error) {
    HalfEdgeMesh surface = {.mesh = *mesh};
    bool ok = find_twins(&surface, error) && find_starts(&surface, error);
    for (int level = 0; ok && level < levels; level++) {
        ok = refine(&surface, error);
    }
    ok = ok && move_to_limit(&surface, error);
    *mesh = surface.mesh;
    surface.mesh = (Mesh){0};
    surface_free(&surface);
    return ok;
}
