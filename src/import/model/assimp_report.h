/* What the program in assimp_reader.c reports of a file.
 *
 * Its arguments are the file's name, and the limits on its seconds and its MiB. It reads the file
 * on its standard input, and writes blocks to CHILD_OUTPUT. A block is a uint64_t and so many
 * bytes, padded to a multiple of 8. In order:
 *
 *     the text of an error, which if not empty is all;
 *     a ReportSummary;
 *     for each material, its name, a Phong, and for each MapKind a name and a ReportMap;
 *     for each embedded picture, its file name and its bytes;
 *     for each mesh, a uint32_t material; its positions, normals, two sets of uvs, and colours with
 *         alpha; and the uint32_t sizes and corners of its faces;
 *     for each node, parents first, its name, a ReportNode, and the uint32_t numbers of its meshes;
 *     for each camera, its name and a ReportCamera.
 *
 * Any array of vertices but the first may be empty. The program may have been led astray by the
 * file, so nothing in a report is trusted. */
#pragma once

#include "import/model/phong.h"
#include "math/vec.h"

enum {
    REPORT_ALIGNMENT = 8
};

typedef struct ReportSummary {
    uint32_t material_count, picture_count, mesh_count, node_count, camera_count;
    uint32_t light_count, animation_count;
    uint32_t stands_on_z;
} ReportSummary;

typedef struct ReportMap {
    uint32_t clamps[2], mirrors[2];
    uint32_t uses_second_uvs;
} ReportMap;

typedef struct ReportNode {
    float to_parent[3][4];
    uint32_t parent; /* Unused for the first, which is the root. */
} ReportNode;

typedef struct ReportCamera {
    uint32_t node;
    Vec3 view, up;
    float horizontal_fov; /* The whole angle, in radians. */
    float aspect;         /* Or 0. */
} ReportCamera;
