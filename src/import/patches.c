#include "import/patches.h"

#include "scene/scene_limits.h"

/* How far a triangle may stray from its patch, as a share of the mesh's size or the uv square's. */
#define TOLERANCE 2e-4f

enum {
    MOST_STEPS = 64,
    MOST_CELLS = 1 << 18, /* Past this, patches are small enough to need no more cuts. */
};

static Vec3 blend(const Vec3 *values, const Patch *patch, const double weights[4]) {
    double sum[3] = {0};
    for (int i = 0; i < 4; i++) {
        for (int axis = 0; axis < 3; axis++) {
            sum[axis] += weights[i] * vec3_at(values[patch->corners[i]], axis);
        }
    }
    return vec3((float)sum[0], (float)sum[1], (float)sum[2]);
}

static Vec2 blend_uv(const Vec2 *uvs, const Patch *patch, const double weights[4]) {
    double u = 0;
    double v = 0;
    for (int i = 0; i < 4; i++) {
        u += weights[i] * uvs[patch->corners[i]].x;
        v += weights[i] * uvs[patch->corners[i]].y;
    }
    return vec2((float)u, (float)v);
}

/* Two triangles miss a patch's middle by a quarter of its twist, and n steps divide that by n^2.
 * All patches take the same steps, so that their edges meet exactly. */
static uint32_t steps_needed(const Mesh *mesh, const Patch *patches, size_t count) {
    static const double quarter_twist[4] = {0.25, -0.25, -0.25, 0.25};
    Bounds bounds = bounds_empty();
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        bounds = bounds_include(bounds, mesh->positions[i]);
    }
    const float size = max_float(vec3_length(vec3_sub(bounds.high, bounds.low)), FLT_MIN);
    float miss = 0.0f;
    for (size_t i = 0; i < count; i++) {
        const Vec2 uv = mesh->uvs ? blend_uv(mesh->uvs, &patches[i], quarter_twist) : vec2(0, 0);
        const float gap = vec3_length(blend(mesh->positions, &patches[i], quarter_twist));
        miss = fmaxf(miss, fmaxf(gap / size, hypotf(uv.x, uv.y)));
    }
    const float affordable = fminf(floorf(sqrtf(MOST_CELLS / (float)count)), MOST_STEPS);
    return (uint32_t)fmaxf(1.0f, fminf(ceilf(sqrtf(miss / TOLERANCE)), affordable));
}

static void add_cell(Mesh *mesh, const uint32_t corners[4]) {
    const uint32_t cell[6] = {corners[0], corners[1], corners[3],
                              corners[0], corners[3], corners[2]};
    memcpy(&mesh->indices[3 * (size_t)mesh->triangle_count], cell, sizeof cell);
    mesh->triangle_count += 2;
}

static bool append_whole(Mesh *mesh, const Patch *patches, size_t count, Error *error) {
    size_t capacity = 0;
    const size_t wanted = 3 * (mesh->triangle_count + 2 * count);
    mesh->indices = array_grow(mesh->indices, &capacity, wanted, sizeof *mesh->indices, error);
    for (size_t i = 0; capacity > 0 && i < count; i++) {
        add_cell(mesh, patches[i].corners);
    }
    return capacity > 0;
}

/* Adds the point at (u, v) = (x, y) / steps. Neighbours give a shared edge the same weights. */
static void add_vertex(Mesh *to, const Mesh *from, const Patch *patch, uint32_t x, uint32_t y,
                       uint32_t steps) {
    const double u[2] = {(double)(steps - x) / steps, (double)x / steps};
    const double v[2] = {(double)(steps - y) / steps, (double)y / steps};
    const double weights[4] = {u[0] * v[0], u[1] * v[0], u[0] * v[1], u[1] * v[1]};
    const uint32_t at = to->vertex_count++;
    to->positions[at] = blend(from->positions, patch, weights);
    to->uvs[at] = from->uvs ? blend_uv(from->uvs, patch, weights) : vec2((float)u[1], (float)v[1]);
    if (to->normals && from->normals) {
        to->normals[at] = blend(from->normals, patch, weights);
    } else if (to->normals) {
        const Vec3 along_u = blend(from->positions, patch, (double[]){-v[0], v[0], -v[1], v[1]});
        const Vec3 along_v = blend(from->positions, patch, (double[]){-u[0], -u[1], u[0], u[1]});
        to->normals[at] =
            vec3_unit_or_zero(vec3_cross(vec3_unit_or_zero(along_u), vec3_unit_or_zero(along_v)));
    }
}

static void add_patch(Mesh *to, const Mesh *from, const Patch *patch, uint32_t steps) {
    for (uint32_t y = 0; y <= steps; y++) {
        for (uint32_t x = 0; x <= steps; x++) {
            const uint32_t at = to->vertex_count;
            add_vertex(to, from, patch, x, y, steps);
            if (x > 0 && y > 0) {
                add_cell(to, (uint32_t[]){at - steps - 2, at - steps - 1, at - 1, at});
            }
        }
    }
}

/* A triangle is half of a patch: that gives it its flat normal and pbrt's default uvs. */
static void add_triangle(Mesh *to, const Mesh *from, const uint32_t corners[3]) {
    const Patch patch = {{corners[0], corners[1], corners[0], corners[2]}};
    const uint32_t first = to->vertex_count;
    for (uint32_t i = 0; i < 3; i++) {
        to->indices[3 * (size_t)to->triangle_count + i] = first + i;
        add_vertex(to, from, &patch, i > 0, i > 1, 1);
    }
    if (to->normals && !from->normals) {
        to->normals[first] = to->normals[first + 1];
    }
    to->triangle_count++;
}

/* Rebuilds the mesh with no vertex shared between faces. */
static bool append_cut(Mesh *mesh, const Patch *patches, size_t count, uint32_t steps,
                       Error *error) {
    const size_t triangles = mesh->triangle_count + 2 * count * steps * steps;
    const size_t vertices = 3 * (size_t)mesh->triangle_count + count * (steps + 1) * (steps + 1);
    const bool smooth = mesh->normals || steps > 1;
    Mesh cut = {
        .indices = memory_zeroed(3 * triangles, sizeof *cut.indices, error),
        .positions = memory_zeroed(vertices, sizeof *cut.positions, error),
        .normals = smooth ? memory_zeroed(vertices, sizeof *cut.normals, error) : NULL,
        .uvs = memory_zeroed(vertices, sizeof *cut.uvs, error),
    };
    if (!cut.indices || !cut.positions || !cut.uvs || (smooth && !cut.normals)) {
        mesh_free(&cut);
        return false;
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        add_triangle(&cut, mesh, &mesh->indices[3 * i]);
    }
    for (size_t i = 0; i < count; i++) {
        add_patch(&cut, mesh, &patches[i], steps);
    }
    mesh_free(mesh);
    *mesh = cut;
    return true;
}

size_t patches_triangle_count(const Mesh *mesh, const Patch *patches, size_t count) {
    const size_t steps = count > 0 ? steps_needed(mesh, patches, count) : 0;
    return 2 * count * steps * steps;
}

bool patches_append(Mesh *mesh, const Patch *patches, size_t count, PatchLayout *layout,
                    Error *error) {
    *layout = (PatchLayout){0};
    if (count == 0) {
        return true;
    }
    const uint32_t steps = steps_needed(mesh, patches, count);
    if (mesh->triangle_count + 2 * count * steps * steps > LIMIT_TRIANGLES) {
        return error_set(error, STATUS_BAD_INPUT, "the mesh passes the limit of %d triangles",
                         LIMIT_TRIANGLES);
    }
    *layout = (PatchLayout){(uint32_t)count, 2 * steps * steps};
    return steps == 1 && mesh->uvs ? append_whole(mesh, patches, count, error)
                                   : append_cut(mesh, patches, count, steps, error);
}
