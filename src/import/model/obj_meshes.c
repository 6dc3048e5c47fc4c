/* Turns OBJ's faces, whose corners index three lists, into meshes whose corners index one. */
#include <stdio.h>

#include "import/model/obj.h"

enum {
    MOST_VARIANTS =
        8 /* Of one position that are searched, so that the hub of a fan costs little. */
};

typedef struct ObjVertex {
    ObjCorner corner;
    uint32_t earlier; /* The last before it with the same position, or NO_INDEX. */
} ObjVertex;

/* The runs of one mesh, linked through `next_runs`. */
typedef struct ObjPart {
    size_t first_run, last_run;
    size_t corner_count;
    uint32_t label;
} ObjPart;

typedef struct ObjWelder {
    Model *model;
    const ObjContents *contents;
    ARRAY(ObjPart) parts;
    size_t *next_runs;         /* 0 ends a list. */
    ARRAY(ObjVertex) vertices; /* Of the mesh in hand. */
    uint32_t *latest;          /* For each position, its last vertex plus one, or 0. */
} ObjWelder;

static ObjRun run_end(const ObjContents *contents, size_t run) {
    return run + 1 < contents->runs.count ? contents->runs.items[run + 1]
                                          : (ObjRun){.first_face = contents->face_sizes.count,
                                                     .first_corner = contents->corners.count};
}

/* Where there are several objects, groups are their parts. Otherwise groups are the objects. */
static bool labels_follow_objects(const ObjContents *contents) {
    const ObjRun *runs = contents->runs.items;
    bool has_objects = false, has_groups = false;
    for (size_t i = 0; i < contents->runs.count; i++) {
        has_objects |= runs[i].object != runs[0].object;
        has_groups |= runs[i].group != runs[0].group;
    }
    return has_objects || (!has_groups && runs[0].object != 0);
}

static bool part_join(ObjWelder *welder, NameTable *keys, size_t run, uint32_t label) {
    const ObjRun *runs = welder->contents->runs.items;
    Error *error = welder->model->error;
    char key[32];
    const int length = snprintf(key, sizeof key, "%x %x", label, runs[run].material);
    uint32_t number = 0;
    if (!name_table_add(keys, key, (size_t)length, &number, error)) {
        return false;
    }
    const size_t corner_count =
        run_end(welder->contents, run).first_corner - runs[run].first_corner;
    if (number >= welder->parts.count) {
        return array_push(&welder->parts, ((ObjPart){run, run, corner_count, label}), error);
    }
    ObjPart *part = &welder->parts.items[number];
    welder->next_runs[part->last_run] = run;
    part->last_run = run;
    part->corner_count += corner_count;
    return true;
}

static bool parts_find(ObjWelder *welder) {
    const ObjContents *contents = welder->contents;
    const bool by_object = labels_follow_objects(contents);
    uint32_t *labels =
        memory_zeroed(contents->names.names.count, sizeof *labels, welder->model->error);
    NameTable keys = {0};
    bool ok = labels != NULL;
    for (size_t run = 0; ok && run < contents->runs.count; run++) {
        const uint32_t name =
            by_object ? contents->runs.items[run].object : contents->runs.items[run].group;
        if (labels[name] == 0) {
            labels[name] =
                model_add_label(welder->model, word_of(contents->names.names.items[name]));
        }
        ok = labels[name] > 0 && part_join(welder, &keys, run, labels[name]);
    }
    name_table_free(&keys);
    free(labels);
    return ok;
}

static inline bool vertex_find(ObjWelder *welder, ObjCorner corner, uint32_t *vertex) {
    uint32_t *latest = &welder->latest[corner.position];
    *vertex = *latest - 1;
    for (int i = 0; i < MOST_VARIANTS && *vertex != NO_INDEX; i++) {
        const ObjVertex *known = &welder->vertices.items[*vertex];
        if (known->corner.uv == corner.uv && known->corner.normal == corner.normal) {
            return true;
        }
        *vertex = known->earlier;
    }
    const ObjVertex added = {corner, *latest - 1};
    *vertex = (uint32_t)welder->vertices.count;
    *latest = *vertex + 1;
    return array_push(&welder->vertices, added, welder->model->error);
}

static bool run_weld(ObjWelder *welder, size_t run, Polygons *faces) {
    const ObjContents *contents = welder->contents;
    const ObjRun first = contents->runs.items[run], end = run_end(contents, run);
    bool ok = true;
    for (size_t face = first.first_face; ok && face < end.first_face; face++) {
        ok = polygons_count_face(faces, contents->face_sizes.items[face], welder->model->error);
    }
    for (size_t i = first.first_corner; ok && i < end.first_corner; i++) {
        uint32_t vertex = 0;
        ok = vertex_find(welder, contents->corners.items[i], &vertex) &&
             array_push(&faces->corners, vertex, welder->model->error);
    }
    return ok;
}

static Rgb colour_at(const ObjContents *contents, uint32_t position) {
    return position < contents->colours.count ? contents->colours.items[position] : rgb_grey(NAN);
}

/* A mesh has an attribute if any of its corners does. */
static bool vertices_allocate(const ObjWelder *welder, ModelMesh *mesh) {
    const ObjContents *contents = welder->contents;
    const size_t count = welder->vertices.count;
    bool has_uvs = false, has_normals = false, has_colours = false;
    for (size_t i = 0; i < count; i++) {
        const ObjCorner corner = welder->vertices.items[i].corner;
        has_uvs |= corner.uv < contents->uvs.count;
        has_normals |= corner.normal < contents->normals.count;
        has_colours |= !isnan(colour_at(contents, corner.position).r);
    }
    Mesh *to = &mesh->vertices;
    Error *error = welder->model->error;
    to->vertex_count = (uint32_t)count;
    return (to->positions = memory_aligned(count, sizeof(Vec3), error)) &&
           (mesh->remainders = memory_aligned(count, sizeof(Vec3), error)) &&
           (!has_uvs || (to->uvs = memory_aligned(count, sizeof(Vec2), error))) &&
           (!has_normals || (to->normals = memory_aligned(count, sizeof(Vec3), error))) &&
           (!has_colours || (to->colours = memory_aligned(count, sizeof(VertexColour), error)));
}

/* Leaves the welder ready for the next mesh. */
static void vertices_fill(ObjWelder *welder, ModelMesh *mesh) {
    const ObjContents *contents = welder->contents;
    Mesh *to = &mesh->vertices;
    for (size_t i = 0; i < welder->vertices.count; i++) {
        const ObjCorner corner = welder->vertices.items[i].corner;
        welder->latest[corner.position] = 0;
        to->positions[i] = contents->positions.items[corner.position];
        mesh->remainders[i] = contents->remainders.items[corner.position];
        if (to->uvs) {
            to->uvs[i] =
                corner.uv < contents->uvs.count ? contents->uvs.items[corner.uv] : vec2(0, 0);
        }
        if (to->normals) {
            to->normals[i] = corner.normal < contents->normals.count
                                 ? contents->normals.items[corner.normal]
                                 : vec3(0, 0, 0);
        }
        if (to->colours) {
            to->colours[i] = (VertexColour){colour_at(contents, corner.position), 1.0f};
        }
    }
    welder->vertices.count = 0;
}

static bool part_add(ObjWelder *welder, const ObjPart *part) {
    ModelMesh mesh = {.material = welder->contents->runs.items[part->first_run].material};
    bool ok = array_reserve(&mesh.faces.corners, part->corner_count, welder->model->error);
    size_t run = part->first_run;
    do {
        ok = ok && run_weld(welder, run, &mesh.faces);
        run = welder->next_runs[run];
    } while (run > 0);
    if (!ok || !vertices_allocate(welder, &mesh)) {
        model_mesh_free(&mesh);
        return false;
    }
    vertices_fill(welder, &mesh);
    return model_place_mesh(welder->model, &mesh, part->label);
}

bool obj_meshes_add(Model *model, const ObjContents *contents) {
    ObjWelder welder = {
        .model = model,
        .contents = contents,
        .next_runs = memory_zeroed(contents->runs.count, sizeof *welder.next_runs, model->error),
        .latest = memory_zeroed(contents->positions.count, sizeof *welder.latest, model->error)};
    bool ok = welder.next_runs && welder.latest && parts_find(&welder);
    for (size_t i = 0; ok && i < welder.parts.count; i++) {
        ok = part_add(&welder, &welder.parts.items[i]);
    }
    array_free(&welder.parts);
    array_free(&welder.vertices);
    free(welder.next_runs);
    free(welder.latest);
    return ok;
}
