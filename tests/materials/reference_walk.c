#include "reference_walk.h"

#include <complex.h>

#include "support/support.h"

static double complex refracted(double cosine, double complex eta) {
    return csqrt(1.0 - (1.0 - cosine * cosine) / (eta * eta));
}

static float fresnel(double cosine, double complex eta) {
    const double complex inner = refracted(cosine, eta);
    const double parallel = cabs((eta * cosine - inner) / (eta * cosine + inner));
    const double across = cabs((cosine - eta * inner) / (cosine + eta * inner));
    return (float)(0.5 * (parallel * parallel + across * across));
}

static float smith_lambda(Vec2 alpha, Vec3 w) {
    const float tangent2 = (square(alpha.x * w.x) + square(alpha.y * w.y)) / square(w.z);
    return 0.5f * (sqrtf(1.0f + tangent2) - 1.0f);
}

static Vec3 at_cosine(float cosine, uint64_t *random) {
    const float azimuth = 2.0f * PI * random_float(random), sine = complement_root(cosine);
    return vec3(sine * cosf(azimuth), sine * sinf(azimuth), cosine);
}

/* Scatters a photon at a surface of facets. A metal absorbs what it does not reflect. */
static Photon meet_facets(Photon photon, const Roughness *roughness, double complex eta,
                          bool is_metal, uint64_t *random) {
    const Vec2 alpha = vec2(roughness->u.value.r, roughness->v.value.r);
    const Vec3 wo = vec3_negate(photon.direction);
    const Vec3 round = at_cosine(sqrtf(1.0f - random_float(random)), random);
    const Vec3 normal =
        vec3_normalize(vec3(alpha.x * round.x, alpha.y * round.y, copysignf(round.z, wo.z)));
    const float cosine = vec3_dot(wo, normal);
    if (cosine <= 0.0f) {
        return (Photon){wo, 0.0f};
    }
    const float reflectance = fresnel(cosine, eta);
    const bool reflects = is_metal || random_float(random) < reflectance;
    const float inverse = (float)(1.0 / creal(eta));
    const Vec3 wi = reflects
                        ? vec3_madd(normal, 2.0f * cosine, photon.direction)
                        : vec3_madd(normal, cosine * inverse - (float)creal(refracted(cosine, eta)),
                                    vec3_scale(photon.direction, inverse));
    const float seen = 1.0f / (1.0f + smith_lambda(alpha, wo) + smith_lambda(alpha, wi));
    const float weight = seen * cosine / (wo.z * normal.z) * (is_metal ? reflectance : 1.0f);
    return (Photon){wi, (wi.z * wo.z > 0.0f) == reflects ? photon.weight * weight : 0.0f};
}

static Photon meet_base(Photon photon, const Material *material, uint64_t *random) {
    const float colour = material->colour.value.r;
    if (material->kind == MATERIAL_COATED_DIFFUSE) {
        return (Photon){at_cosine(sqrtf(1.0f - random_float(random)), random),
                        photon.weight * colour};
    }
    const double r = fmin(colour, 0.9999);
    const double complex eta = (1.0 + 2.0 * sqrt(r / (1.0 - r)) * I) / material->dielectric.eta;
    return meet_facets(photon, &material->conductor.roughness, eta, true, random);
}

static Photon meet_haze(Photon photon, const DielectricInputs *layer, uint64_t *random) {
    const float g = layer->g.value.r, u = random_float(random);
    const float cosine =
        g == 0.0f
            ? 2.0f * u - 1.0f
            : (1.0f + g * g - square((1.0f - g * g) / (1.0f - g + 2.0f * g * u))) / (2.0f * g);
    return (Photon){frame_to_world(frame_around(photon.direction), at_cosine(cosine, random)),
                    photon.weight * layer->albedo.value.r};
}

Photon reference_walk(const Material *material, Vec3 wo, uint64_t *random) {
    const DielectricInputs *layer = &material->dielectric;
    const float thickness = layer->thickness.value.r;
    Photon photon =
        meet_facets((Photon){vec3_negate(wo), 1.0f}, &layer->roughness, layer->eta, false, random);
    if (photon.direction.z > 0.0f) {
        return photon;
    }
    float height = thickness;
    for (uint32_t step = 0; step < layer->max_depth && photon.weight > 0.0f; step++) {
        height -= logf(1.0f - random_float(random)) * photon.direction.z;
        if (height > 0.0f && height < thickness) {
            photon = meet_haze(photon, layer, random);
        } else if (photon.direction.z < 0.0f) {
            height = 0.0f;
            photon = meet_base(photon, material, random);
        } else {
            height = thickness;
            photon = meet_facets(photon, &layer->roughness, 1.0 / layer->eta, false, random);
            if (photon.direction.z > 0.0f) {
                return photon;
            }
        }
    }
    return (Photon){wo, 0.0f};
}
