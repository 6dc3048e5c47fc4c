#include "import/ply.h"

#include "import/origin.h"
#include "import/ply_contents.h"

typedef ARRAY(Patch) Patches;

/* Either the triangles, or all the other faces. */
static bool faces_add(const Polygons *faces, bool triangles, Mesh *mesh, Patches *patches,
                      Error *error) {
    const uint32_t *corners = faces->corners.items;
    int64_t effort = 0;
    bool ok = true;
    for (size_t face = 0; ok && face < faces->count; corners += polygons_size(faces, face++)) {
        const uint32_t size = polygons_size(faces, face);
        if ((size == 3) != triangles) {
            continue;
        }
        if (patches && size == 4 && polygon_is_convex(mesh->positions, corners, size)) {
            const Patch patch = {{corners[0], corners[1], corners[3], corners[2]}};
            ok = array_push(patches, patch, error);
        } else {
            ok = polygon_triangulate(mesh->positions, corners, size,
                                     &mesh->indices[3 * (size_t)mesh->triangle_count], &effort,
                                     error);
            mesh->triangle_count += size - 2;
        }
    }
    return ok;
}

static bool faces_convert(Polygons *faces, Mesh *mesh, PatchLayout *layout, Error *error) {
    if (faces->sizes.count == 0) {
        mesh->indices = faces->corners.items;
        mesh->triangle_count = (uint32_t)faces->count;
        *faces = (Polygons){0};
        return true;
    }
    Patches patches = {0};
    mesh->indices = memory_zeroed(polygons_triangle_count(faces), 3 * sizeof *mesh->indices, error);
    const bool ok = mesh->indices && faces_add(faces, true, mesh, NULL, error) &&
                    faces_add(faces, false, mesh, layout ? &patches : NULL, error) &&
                    (!layout || patches_append(mesh, patches.items, patches.count, layout, error));
    array_free(&patches);
    return ok;
}

bool ply_decode(const char *name, const void *bytes, size_t size, double pivot[3], Mesh *mesh,
                PatchLayout *patches, Error *error) {
    *mesh = (Mesh){0};
    if (patches) {
        *patches = (PatchLayout){0};
    }
    PlyContents *contents =
        ply_contents_read(name, bytes, size, (PlyOptions){.wants_remainders = pivot}, error);
    if (!contents) {
        return false;
    }
    *mesh = contents->vertices;
    contents->vertices = (Mesh){0};
    if (pivot) {
        for (int axis = 0; axis < 3; axis++) {
            pivot[axis] = vec3_at(mesh->positions[0], axis);
        }
        positions_rebase(mesh->positions, contents->remainders, mesh->vertex_count, pivot);
    }
    const bool ok = faces_convert(&contents->faces, mesh, patches, error);
    ply_contents_free(contents);
    if (!ok) {
        mesh_free(mesh);
    }
    return ok || error_wrap(error, ((Place){name, 0}));
}
