/* A point on a surface, in the world, as textures and materials see it. */
#pragma once

#include "math/rgb.h"
#include "math/vec.h"

typedef struct SurfacePoint {
    Vec3 position;
    Vec3 geometric_normal; /* Unit. Points outside, whichever side the ray came from. */
    Vec3 shading_normal;   /* Unit, on the same side. */
    Vec3 dpdu, dpdv;       /* Neither unit nor orthogonal to the shading normal. */
    /* With vertex normals, `dpdv` is only the way that bumps run. This times it is as long as the
     * true one, and takes fewer registers. */
    float dpdv_factor;
    Vec2 uv;

    /* Only with FEATURE_TEXTURE_SLOTS or FEATURE_TEXTURED_LIGHTS. */
    Vec2 second_uv;
    Rgb colour;         /* White where the mesh has none. */
    Vec3 tangent;       /* The mesh's own, if `tangent_sign` is not 0. */
    float tangent_sign; /* The bitangent is this times normal x tangent. */
} SurfacePoint;
