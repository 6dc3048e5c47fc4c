#include "import/pbrt/displacement.h"

#include "base/parallel.h"
#include "kernel/sampling/hash.h"

#define EQUILATERAL_AREA 0.4330128 /* With sides of 1: no triangle with shorter ones has more. */
#define SMOOTH_COSINE 0.999f       /* Between the normals on the two sides of a smooth seam. */

enum {
    DEEPEST_CUT = 96, /* Only an edge that floats cannot halve needs more. */
    VERTICES_PER_TASK = 4096,
};

static float edge_length2(const EdgeLimit *limit, Vec3 a, Vec3 b) {
    const Vec3 edge = affine_vector(&limit->to_world, vec3_sub(b, a));
    return vec3_dot(edge, edge);
}

/* The corner at which the edge to halve starts, or -1 if all are short. Any edge that is too long
 * is halved in the end, by both of its triangles, so they leave no gap. */
static int corner_to_cut(const EdgeLimit *limit, Vec3 a, Vec3 b, Vec3 c) {
    const float ab = edge_length2(limit, a, b), bc = edge_length2(limit, b, c);
    const float ca = edge_length2(limit, c, a), most = square(limit->length);
    if (ab < most && bc < most && ca < most) {
        return -1;
    }
    return ab > bc && ab > ca ? 0 : bc > ca && bc >= ab ? 1 : 2;
}

/* The same bits for either order. */
static Vec3 halfway(Vec3 a, Vec3 b) {
    return vec3_scale(vec3_add(a, b), 0.5f);
}

/* Takes a triangle's pieces from `room`. False if there are more. */
static bool pieces_fit(const EdgeLimit *limit, const Vec3 p[3], int depth, size_t *room) {
    const int first = corner_to_cut(limit, p[0], p[1], p[2]);
    if (first < 0) {
        return (*room)-- > 0;
    }
    const Vec3 a = p[first], b = p[(first + 1) % 3], c = p[(first + 2) % 3];
    const Vec3 middle = halfway(a, b);
    return depth < DEEPEST_CUT && pieces_fit(limit, (Vec3[]){a, middle, c}, depth + 1, room) &&
           pieces_fit(limit, (Vec3[]){middle, b, c}, depth + 1, room);
}

static void corners_of(const Mesh *mesh, size_t triangle, Vec3 corners[3]) {
    for (int i = 0; i < 3; i++) {
        corners[i] = mesh->positions[mesh->indices[3 * triangle + i]];
    }
}

/* A cut halves the area, so every piece has been cut at least until that is small enough. */
static double fewest_pieces(const EdgeLimit *limit, const Vec3 p[3]) {
    const double area =
        0.5 * vec3_length(vec3_cross(affine_vector(&limit->to_world, vec3_sub(p[1], p[0])),
                                     affine_vector(&limit->to_world, vec3_sub(p[2], p[0]))));
    return exp2(ceil(log2(fmax(area / (EQUILATERAL_AREA * limit->length * limit->length), 1))));
}

size_t displaced_triangle_count(const Mesh *mesh, const EdgeLimit *limit, size_t most) {
    Vec3 p[3];
    double fewest = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        corners_of(mesh, i, p);
        fewest += fewest_pieces(limit, p);
    }
    bool fits = fewest <= (double)most;
    size_t room = most;
    for (size_t i = 0; fits && i < mesh->triangle_count; i++) {
        corners_of(mesh, i, p);
        fits = pieces_fit(limit, p, 0, &room);
    }
    return fits ? most - room : most + 1;
}

/* ---- Cutting ---- */

typedef struct CutEdge {
    uint32_t low, high; /* Its vertices. */
    uint32_t next;      /* In its bucket. Edges count from 1. */
    uint32_t middle;    /* Its new vertex, or 0. */
} CutEdge;

typedef struct Cutting {
    const EdgeLimit *limit;
    Mesh fine; /* With room for all that it will hold. */
    bool *on_border;
    uint32_t *buckets;
    uint32_t bucket_count, edge_count;
    CutEdge *edges;
} Cutting;

static CutEdge *edge_between(Cutting *cutting, uint32_t a, uint32_t b) {
    const uint32_t low = a < b ? a : b, high = a < b ? b : a;
    uint32_t *link = &cutting->buckets[hash_combine(hash_mix(low), high) % cutting->bucket_count];
    while (*link && (cutting->edges[*link].low != low || cutting->edges[*link].high != high)) {
        link = &cutting->edges[*link].next;
    }
    if (!*link) {
        *link = ++cutting->edge_count;
        cutting->edges[*link] = (CutEdge){low, high, 0, 0};
    }
    return &cutting->edges[*link];
}

/* Marks the ends of the edges that have one triangle. `middle` counts them meanwhile. */
static void borders_find(Cutting *cutting, const Mesh *mesh) {
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        edge_between(cutting, mesh->indices[i], mesh->indices[i % 3 == 2 ? i - 2 : i + 1])
            ->middle++;
    }
    for (CutEdge *edge = cutting->edges + 1; edge <= cutting->edges + cutting->edge_count; edge++) {
        cutting->on_border[edge->low] |= edge->middle == 1;
        cutting->on_border[edge->high] |= edge->middle == 1;
        edge->middle = 0;
    }
}

static uint32_t vertex_between(Cutting *cutting, uint32_t a, uint32_t b) {
    CutEdge *edge = edge_between(cutting, a, b);
    const bool is_new = edge->middle == 0;
    if (is_new) {
        Mesh *fine = &cutting->fine;
        const uint32_t middle = edge->middle = fine->vertex_count++;
        fine->positions[middle] = halfway(fine->positions[a], fine->positions[b]);
        fine->normals[middle] = vec3_unit_or_zero(vec3_add(fine->normals[a], fine->normals[b]));
        fine->uvs[middle] = vec2(0.5f * (fine->uvs[a].x + fine->uvs[b].x),
                                 0.5f * (fine->uvs[a].y + fine->uvs[b].y));
    }
    cutting->on_border[edge->middle] = is_new;
    return edge->middle;
}

static void triangle_cut(Cutting *cutting, const uint32_t v[3]) {
    Mesh *fine = &cutting->fine;
    const Vec3 *p = fine->positions;
    const int first = corner_to_cut(cutting->limit, p[v[0]], p[v[1]], p[v[2]]);
    if (first < 0) {
        memcpy(&fine->indices[3 * (size_t)fine->triangle_count++], v, 3 * sizeof *v);
        return;
    }
    const uint32_t a = v[first], b = v[(first + 1) % 3], c = v[(first + 2) % 3];
    const uint32_t middle = vertex_between(cutting, a, b);
    triangle_cut(cutting, (uint32_t[]){a, middle, c});
    triangle_cut(cutting, (uint32_t[]){middle, b, c});
}

/* Adds each triangle's unit normal to those of its corners. */
static void normals_sum(const Mesh *mesh, Vec3 *sums) {
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Vec3 p[3];
        corners_of(mesh, i, p);
        const Vec3 normal =
            vec3_unit_or_zero(vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[1])));
        for (const uint32_t *v = &mesh->indices[3 * i]; v < &mesh->indices[3 * i + 3]; v++) {
            sums[*v] = vec3_add(sums[*v], normal);
        }
    }
}

static void normals_normalize(Vec3 *normals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        normals[i] = vec3_unit_or_zero(normals[i]);
    }
}

/* The caller frees `fine` and `on_border`, even on failure. */
static bool mesh_cut(const Mesh *mesh, size_t triangle_count, Cutting *cutting, Error *error) {
    /* A cut adds a triangle, and at most a vertex. Pages that stay unused cost nothing. */
    const size_t cuts = triangle_count - mesh->triangle_count, given = mesh->vertex_count;
    const size_t most_edges = 3 * (size_t)mesh->triangle_count + cuts;
    Mesh *fine = &cutting->fine;
    *fine = (Mesh){.vertex_count = mesh->vertex_count,
                   .indices = memory_zeroed(triangle_count, 3 * sizeof(uint32_t), error),
                   .positions = memory_zeroed(given + cuts, sizeof(Vec3), error),
                   .normals = memory_zeroed(given + cuts, sizeof(Vec3), error),
                   .uvs = memory_zeroed(given + cuts, sizeof(Vec2), error)};
    cutting->on_border = memory_zeroed(given + cuts, sizeof(bool), error);
    cutting->bucket_count = (uint32_t)(most_edges / 2 + 1);
    cutting->buckets = memory_zeroed(cutting->bucket_count, sizeof(uint32_t), error);
    cutting->edges = memory_zeroed(most_edges + 1, sizeof(CutEdge), error);
    const bool ok = fine->indices && fine->positions && fine->normals && fine->uvs &&
                    cutting->on_border && cutting->buckets && cutting->edges;
    if (ok) {
        memcpy(fine->positions, mesh->positions, given * sizeof(Vec3));
        memcpy(fine->uvs, mesh->uvs, given * sizeof(Vec2));
        if (mesh->normals) {
            memcpy(fine->normals, mesh->normals, given * sizeof(Vec3));
        } else {
            normals_sum(mesh, fine->normals);
            normals_normalize(fine->normals, given);
        }
        borders_find(cutting, mesh);
        for (size_t i = 0; i < mesh->triangle_count; i++) {
            triangle_cut(cutting, &mesh->indices[3 * i]);
        }
    }
    free(cutting->buckets);
    free(cutting->edges);
    return ok;
}

/* ---- Seams: the vertices of borders that lie in one place ---- */

typedef struct SeamVertex {
    Vec3 position, normal; /* Before it is moved. */
    uint32_t index;
} SeamVertex;

typedef ARRAY(SeamVertex) Seams;

static int compare_positions(Vec3 a, Vec3 b) {
    const int axis = a.x != b.x ? 0 : a.y != b.y ? 1 : 2;
    return (vec3_at(a, axis) > vec3_at(b, axis)) - (vec3_at(a, axis) < vec3_at(b, axis));
}

static int compare_seam_vertices(const void *left, const void *right) {
    const SeamVertex *a = left, *b = right;
    const int order = compare_positions(a->position, b->position);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool seams_find(const Mesh *mesh, const bool *on_border, Seams *seams, Error *error) {
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const SeamVertex vertex = {mesh->positions[i], vec3_unit_or_zero(mesh->normals[i]), i};
        if (on_border[i] && !array_push(seams, vertex, error)) {
            return false;
        }
    }
    if (seams->count > 0) {
        qsort(seams->items, seams->count, sizeof *seams->items, compare_seam_vertices);
    }
    return true;
}

static bool seam_joins(const SeamVertex *a, const SeamVertex *b, bool only_smooth) {
    return !only_smooth || vec3_dot(a->normal, b->normal) > SMOOTH_COSINE;
}

/* Gives the vertices in each place the mean of their values. */
static void seams_close(const Seams *seams, Vec3 *values, bool only_smooth) {
    for (size_t first = 0, end = 0; first < seams->count; first = end) {
        const SeamVertex *lead = &seams->items[first];
        Vec3 mean = values[lead->index];
        float count = 1.0f;
        for (end = first + 1; end < seams->count &&
                              compare_positions(lead->position, seams->items[end].position) == 0;
             end++) {
            if (seam_joins(lead, &seams->items[end], only_smooth)) {
                count++;
                mean = vec3_madd(vec3_sub(values[seams->items[end].index], mean), 1 / count, mean);
            }
        }
        for (size_t i = first; i < end; i++) {
            if (seam_joins(lead, &seams->items[i], only_smooth)) {
                values[seams->items[i].index] = mean;
            }
        }
    }
}

/* ---- Moving ---- */

typedef struct Raising {
    Mesh *mesh;
    HeightField height;
} Raising;

static void vertices_raise(void *context, size_t first, size_t end) {
    const Raising *raising = context;
    Mesh *mesh = raising->mesh;
    for (size_t i = first; i < end; i++) {
        const float height =
            raising->height.at(raising->height.context, mesh->positions[i], mesh->uvs[i]);
        mesh->positions[i] = vec3_madd(mesh->normals[i], height, mesh->positions[i]);
    }
}

static bool mesh_raise(Mesh *mesh, const Seams *seams, HeightField height, Error *error) {
    parallel_ranges(mesh->vertex_count, VERTICES_PER_TASK, vertices_raise,
                    &(Raising){mesh, height});
    seams_close(seams, mesh->positions, false);
    for (const Vec3 *p = mesh->positions; p < mesh->positions + mesh->vertex_count; p++) {
        if (!isfinite(p->x) || !isfinite(p->y) || !isfinite(p->z)) {
            return error_set(error, STATUS_BAD_INPUT,
                             "the displacement of this mesh is not finite");
        }
    }
    memset(mesh->normals, 0, mesh->vertex_count * sizeof *mesh->normals);
    normals_sum(mesh, mesh->normals);
    seams_close(seams, mesh->normals, true);
    normals_normalize(mesh->normals, mesh->vertex_count);
    return true;
}

bool mesh_displace(Mesh *mesh, const EdgeLimit *limit, size_t triangle_count, HeightField height,
                   Error *error) {
    Cutting cutting = {.limit = limit};
    Seams seams = {0};
    const bool ok = mesh_cut(mesh, triangle_count, &cutting, error) &&
                    seams_find(&cutting.fine, cutting.on_border, &seams, error) &&
                    mesh_raise(&cutting.fine, &seams, height, error);
    free(cutting.on_border);
    array_free(&seams);
    mesh_free(mesh);
    *mesh = cutting.fine;
    return ok;
}
