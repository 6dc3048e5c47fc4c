/* Writes out every shape copy's surface, vertices, triangles and primitives, on all cores. */
#include <sys/param.h>

#include "base/parallel.h"
#include "compile/compile.h"
#include "kernel/bsdf/principled.h"
#include "math/matrix.h"

enum {
    BATCH = 16384 /* Vertices or triangles that are worth a task. */
};

typedef struct Geometry {
    const Scene *scene;
    const SceneLayout *layout;
    Primitive *primitives;
    Triangle *triangles;
    Vertex *vertices;
    VertexExtras *extras;
    Quadric *quadrics;
    CurvePiece *curves;
    RibbonPiece *ribbons;
    CurveSpace *curve_spaces;
    Surface *surfaces;
} Geometry;

static bool within_reach(Vec3 p) {
    return fabsf(p.x) + fabsf(p.y) + fabsf(p.z) < 0x1p50f;
}

void shape_copy_corners(const ShapeCopy *copy, uint32_t triangle, Vec3 corners[3]) {
    const Mesh *mesh = copy->mesh;
    bool reachable = true;
    for (size_t i = 0; i < 3; i++) {
        const Vec3 position = mesh->positions[mesh->indices[3 * (size_t)triangle + i]];
        corners[i] = affine_point(&copy->transform, position);
        reachable &= within_reach(corners[i]);
    }
    const Vec3 winding =
        vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    /* No ray hits a point, so shading never has to make a normal out of nothing. */
    if (!reachable || !isnormal(0x1p-8f * vec3_dot(winding, winding))) {
        corners[0] = corners[1] = corners[2] = reachable ? corners[0] : vec3(0.0f, 0.0f, 0.0f);
    }
}

static bool copy_mirrors(const ShapeCopy *copy) {
    return affine_determinant(&copy->transform) < 0.0f;
}

/* Maps normals, reversal included. Cofactors also serve a transform that flattens the mesh. */
static Affine copy_normal_map(const ShapeCopy *copy) {
    const Affine *m = &copy->transform;
    const float size = vec3_length(m->x) + vec3_length(m->y) + vec3_length(m->z);
    const Vec3 x = vec3_scale(m->x, 1.0f / size);
    const Vec3 y = vec3_scale(m->y, 1.0f / size);
    const Vec3 z = vec3_scale(m->z, 1.0f / size);
    const float sign = copy_mirrors(copy) != copy->shape->reversed ? -1.0f : 1.0f;
    return (Affine){.x = vec3_scale(vec3_cross(y, z), sign),
                    .y = vec3_scale(vec3_cross(z, x), sign),
                    .z = vec3_scale(vec3_cross(x, y), sign)};
}

static Vertex vertex_make(const Mesh *mesh, const Affine *normal_map, uint32_t index) {
    Vertex vertex = {.uv = mesh->uvs ? mesh->uvs[index] : vec2(0.0f, 0.0f)};
    if (mesh->normals) {
        const Vec3 normal = vec3_unit_or_zero(affine_vector(normal_map, mesh->normals[index]));
        for (int axis = 0; axis < 3; axis++) {
            vertex.normal[axis] = (int16_t)lrintf(vec3_at(normal, axis) * VERTEX_NORMAL_ONE);
        }
    }
    return vertex;
}

static VertexExtras extras_make(const ShapeCopy *copy, uint32_t index, Vec2 uv) {
    const Mesh *mesh = copy->mesh;
    VertexExtras extras = {
        .colour = mesh->colours ? mesh->colours[index].colour : rgb_grey(1.0f),
        .alpha = mesh->colours ? mesh->colours[index].alpha : 1.0f,
        .second_uv = mesh->second_uvs ? mesh->second_uvs[index] : uv,
    };
    if (mesh->tangents) {
        const Tangent tangent = mesh->tangents[index];
        extras.tangent = vec3_unit_or_zero(affine_vector(&copy->transform, tangent.direction));
        extras.tangent_sign = copy_mirrors(copy) ? -tangent.sign : tangent.sign;
    }
    return extras;
}

static void write_vertices(const ShapeCopy *copy, const Geometry *geometry, uint32_t first,
                           uint32_t end) {
    const Affine normal_map = copy_normal_map(copy);
    for (uint32_t i = first; i < end && i < copy->mesh->vertex_count; i++) {
        const Vertex vertex = vertex_make(copy->mesh, &normal_map, i);
        geometry->vertices[copy->first_vertex + i] = vertex;
        if (copy->first_extras != NO_INDEX) {
            geometry->extras[copy->first_extras + i] = extras_make(copy, i, vertex.uv);
        }
    }
}

static void write_triangles(const ShapeCopy *copy, const Geometry *geometry, uint32_t surface,
                            uint32_t tag, uint32_t first, uint32_t end) {
    const uint32_t base = copy->first_vertex;
    for (uint32_t i = first; i < end && i < copy->mesh->triangle_count; i++) {
        const uint32_t *indices = &copy->mesh->indices[3 * (size_t)i];
        geometry->triangles[copy->first_index + i] =
            (Triangle){{base + indices[0], base + indices[1], base + indices[2]}, surface};
        if (copy->first_primitive != NO_INDEX) {
            Vec3 corners[3];
            shape_copy_corners(copy, i, corners);
            geometry->primitives[copy->first_primitive + i] =
                primitive_make(corners[0], corners[1], corners[2], tag + i);
        }
    }
}

typedef struct MeshWrite {
    const ShapeCopy *copy;
    const Geometry *geometry;
    uint32_t surface, tag;
} MeshWrite;

static void write_batch(void *context, size_t first, size_t end) {
    const MeshWrite *write = context;
    write_vertices(write->copy, write->geometry, (uint32_t)first, (uint32_t)end);
    write_triangles(write->copy, write->geometry, write->surface, write->tag, (uint32_t)first,
                    (uint32_t)end);
}

static void write_mesh(const ShapeCopy *copy, const Geometry *geometry, uint32_t surface,
                       uint32_t tag) {
    const Mesh *mesh = copy->mesh;
    parallel_ranges(MAX(mesh->vertex_count, mesh->triangle_count), BATCH, write_batch,
                    &(MeshWrite){copy, geometry, surface, tag});
}

static void write_quadric(const ShapeCopy *copy, const Geometry *geometry, uint32_t surface,
                          uint32_t tag) {
    const QuadricForm form = copy->shape->quadric;
    Matrix to_own = matrix_identity();
    (void)matrix_invert(matrix_from_affine(&copy->transform), &to_own); /* SceneLayout checked. */
    geometry->quadrics[copy->first_index] =
        (Quadric){matrix_to_affine(to_own), copy->transform, form, surface};
    if (copy->first_primitive != NO_INDEX) {
        geometry->primitives[copy->first_primitive] =
            primitive_for_bounds(quadric_bounds(&form, &copy->transform), tag);
    }
}

static void write_curves(const ShapeCopy *copy, const Geometry *geometry, uint32_t surface,
                         uint32_t tag) {
    const bool are_ribbons = copy->shape->curves.type == CURVE_RIBBON;
    const CurveTarget target = {
        .primitives = &geometry->primitives[copy->first_primitive],
        .pieces = &geometry->curves[copy->first_index],
        .ribbons = are_ribbons ? &geometry->ribbons[copy->first_index] : NULL,
        .space = copy->curve_space == NO_INDEX ? NULL : &geometry->curve_spaces[copy->curve_space],
        .space_index = copy->curve_space,
        .surface = surface,
        .first_tag = tag,
    };
    curves_write(geometry->scene, copy->shape, &copy->transform, copy->cut, &target);
}

/* pbrt's thin glass is no pane, so that its scenes keep pbrt's picture. */
static bool material_is_pane(const Material *material) {
    const PrincipledInputs *inputs = &material->principled;
    const bool may_be_smooth =
        inputs->roughness.texture != NO_INDEX ||
        !ggx_is_rough(principled_alpha(saturate_float(inputs->roughness.value.r)));
    return material->kind == MATERIAL_PRINCIPLED && !inputs->solid && may_be_smooth &&
           inputs->transmission.value.r > 0.0f;
}

static Surface surface_make(const Scene *scene, const ShapeCopy *copy) {
    const Shape *shape = copy->shape;
    const Mesh *mesh = copy->mesh;
    const bool flipped = shape->reversed != (mesh && copy_mirrors(copy));
    return (Surface){
        .material = shape->material,
        .flags = (mesh && mesh->uvs ? SURFACE_UVS : 0) |
                 (copy->first_extras != NO_INDEX ? SURFACE_EXTRAS : 0) |
                 (flipped ? SURFACE_FLIPPED : 0) | (shape_emits(shape) ? SURFACE_EMITS : 0) |
                 (shape->single_sided ? SURFACE_SINGLE_SIDED : 0) |
                 (shape->has_twin ? SURFACE_TWIN : 0) |
                 (shape->vertex_alpha ? SURFACE_VERTEX_ALPHA : 0) |
                 (copy->first_light_index != NO_INDEX ? SURFACE_DIM_IN_PART : 0) |
                 (shape->shadow_floor ? SURFACE_SHADOW_FLOOR : 0) |
                 (shape_has_alpha(shape) || shape->has_twin ? SURFACE_CUTOUT : 0) |
                 (shape_has_alpha(shape) && shape->alpha_cutoff <= 0.0f ? SURFACE_BLENDED : 0) |
                 (material_is_pane(&scene->materials.items[shape->material]) ? SURFACE_PANE : 0) |
                 (scene->is_model ? SURFACE_OF_MODEL : 0),
        .inside = (uint16_t)shape->inside,
        .outside = (uint16_t)shape->outside,
        .alpha = shape->alpha,
        .alpha_cutoff = shape->alpha_cutoff,
        .emission_texture = shape->emission.radiance.texture,
        .extras_offset = copy->first_extras - copy->first_vertex,
        .label = copy->label,
    };
}

/* That of its first primitive. */
static uint32_t copy_tag(const Scene *scene, const ShapeCopy *copy, const Surface *surface) {
    const Material *material = &scene->materials.items[surface->material];
    const uint32_t kind = copy->mesh                     ? PRIMITIVE_TRIANGLE
                          : shape_is_curves(copy->shape) ? PRIMITIVE_CURVE
                                                         : PRIMITIVE_QUADRIC;
    const bool crossable = material->kind == MATERIAL_INTERFACE || surface->flags & SURFACE_PANE;
    const uint32_t group = crossable ? CLASS_CROSSABLE : material_class(material);
    return kind << TAG_KIND_SHIFT | (surface->flags & SURFACE_CUTOUT ? TAG_CUTOUT : 0) |
           group << TAG_CLASS_SHIFT | copy->first_index;
}

static void write_copy(const Geometry *geometry, size_t index) {
    const ShapeCopy *copy = &geometry->layout->copies.items[index];
    const Surface surface = geometry->surfaces[index] = surface_make(geometry->scene, copy);
    const uint32_t tag = copy_tag(geometry->scene, copy, &surface);
    if (shape_is_curves(copy->shape)) {
        write_curves(copy, geometry, (uint32_t)index, tag);
    } else {
        (copy->mesh ? write_mesh : write_quadric)(copy, geometry, (uint32_t)index, tag);
    }
}

static void write_copies(void *geometry, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        write_copy(geometry, i);
    }
}

bool geometry_compile(const Scene *scene, const SceneLayout *layout, Primitive *primitives,
                      SceneArrays *arrays, Error *error) {
    Geometry geometry = {
        .scene = scene,
        .layout = layout,
        .primitives = primitives,
        .triangles = memory_aligned(arrays->counts.triangles, sizeof(Triangle), error),
        .vertices = memory_aligned(arrays->counts.vertices, sizeof(Vertex), error),
        .extras = memory_aligned(arrays->counts.extras, sizeof(VertexExtras), error),
        .quadrics = memory_aligned(arrays->counts.quadrics, sizeof(Quadric), error),
        .curves = memory_aligned(arrays->counts.curves, sizeof(CurvePiece), error),
        .ribbons = memory_zeroed(arrays->counts.ribbons, sizeof(RibbonPiece), error),
        .curve_spaces = memory_aligned(arrays->counts.curve_spaces, sizeof(CurveSpace), error),
        .surfaces = memory_aligned(arrays->counts.surfaces, sizeof(Surface), error),
    };
    SceneView *view = &arrays->view;
    view->triangles = geometry.triangles;
    view->vertices = geometry.vertices;
    view->extras = geometry.extras;
    view->quadrics = geometry.quadrics;
    view->curves = geometry.curves;
    view->ribbons = geometry.ribbons;
    view->curve_spaces = geometry.curve_spaces;
    view->surfaces = geometry.surfaces;
    if (!view->triangles || !view->vertices || !view->extras || !view->quadrics || !view->curves ||
        !view->ribbons || !view->curve_spaces || !view->surfaces) {
        return false;
    }
    const size_t count = layout->copies.count;
    const SceneCounts *counts = &arrays->counts;
    const size_t tasks = (counts->triangles + counts->quadrics + counts->curves) / (BATCH / 4) + 1;
    parallel_ranges(count, count / tasks + 1, write_copies, &geometry);
    return true;
}
