#include "embree_scene.h"

/* Every triangle is in some leaf, so the leaves give them all back in their first order. */
static void copy_triangles(const SceneView *view, size_t node_count, Vec3 *corners,
                           uint32_t *indices) {
    for (const BvhNode *node = view->nodes; node < view->nodes + node_count; node++) {
        const uint32_t count = bits_count(node->occupied & ((1U << BVH_INNER_SHIFT) - 1));
        for (uint32_t i = 0; i < count; i++) {
            const Primitive *primitive = &view->primitives[node->first_primitive + i];
            const uint32_t first = 3 * tag_index(primitive->rows[0].tag);
            primitive_corners(primitive, &corners[first]);
            for (uint32_t corner = first; corner < first + 3; corner++) {
                indices[corner] = corner;
            }
        }
    }
}

static void attach_triangles(RTCDevice device, RTCScene scene, const PlacedWorld *placed) {
    const size_t count = placed->summary.triangles;
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    Vec3 *corners = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                            sizeof(Vec3), 3 * count);
    uint32_t *indices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                3 * sizeof(uint32_t), count);
    if (corners && indices) {
        memset(corners, 0, 3 * count * sizeof *corners);
        memset(indices, 0, 3 * count * sizeof *indices);
        copy_triangles(&placed->host, placed->summary.bvh_nodes, corners, indices);
    }
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(scene, mesh);
    rtcReleaseGeometry(mesh);
}

RTCScene embree_scene_make(RTCDevice device, const PlacedWorld *placed, bool robust, Error *error) {
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcSetSceneFlags(scene, robust ? RTC_SCENE_FLAG_ROBUST : RTC_SCENE_FLAG_NONE);
    attach_triangles(device, scene, placed);
    rtcCommitScene(scene);
    /* Embree passes over null handles, and keeps its first error. */
    const enum RTCError failure = rtcGetDeviceError(device);
    if (failure != RTC_ERROR_NONE) {
        rtcReleaseScene(scene);
        error_format(error, STATUS_SYSTEM, "Embree failed with error %d", (int)failure);
        return NULL;
    }
    return scene;
}

bool embree_scene_trace(RTCScene scene, const Ray *ray, RayKind kind) {
    struct RTCRayHit query = {
        .ray = {ray->origin.x, ray->origin.y, ray->origin.z, ray->t_min, ray->direction.x,
                ray->direction.y, ray->direction.z, .tfar = ray->t_max, .mask = UINT32_MAX},
        .hit.geomID = RTC_INVALID_GEOMETRY_ID,
    };
#if EMBREE_MAJOR == 3
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    kind == RAY_SHADOW ? rtcOccluded1(scene, &context, &query.ray)
                       : rtcIntersect1(scene, &context, &query);
#else
    kind == RAY_SHADOW ? rtcOccluded1(scene, &query.ray, NULL) : rtcIntersect1(scene, &query, NULL);
#endif
    return query.ray.tfar < ray->t_max;
}
