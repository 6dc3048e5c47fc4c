/* Fits the walk under a `subsurface` material to pbrt's profile: photon beam diffusion, with single
 * scattering added. Lengths are in pbrt's mean free paths.
 *
 * Habel et al. 2013, Photon Beam Diffusion: A Hybrid Monte Carlo Method for Subsurface Scattering.
 */
#include "compile/material/quadrature.h"
#include "compile/material/tables.h"

enum {
    FRESNEL_COSINES = 256,
    PROFILE_DEPTHS = 24,
    PROFILE_RADII = 32,
};

/* These span the radii that pbrt tabulates. */
#define FIRST_RADIUS 2.7e-3f
#define RADIUS_RATIO 1.425f
#define LEAST_ALBEDO 0.01f /* A black medium's profile has no width. */

typedef struct Diffuser {
    float eta, g, albedo;
    float fresnel_moments[2]; /* The first and second, from inside. */
} Diffuser;

/* A profile's integral, and the squared mean of the root of its radius, which a long tail does not
 * dominate. */
typedef struct ProfileSummary {
    float reflectance, width;
} ProfileSummary;

static float fresnel_moment(float eta, int order) {
    float sum = 0.0f;
    for (int i = 0; i < FRESNEL_COSINES; i++) {
        const float cosine = stratum_centre(i, FRESNEL_COSINES);
        sum += fresnel_dielectric(cosine, eta) * powf(cosine, (float)order);
    }
    return sum / FRESNEL_COSINES;
}

/* What leaves at `radius` from a dipole whose real source is so many reduced free paths deep. */
static float diffused_exitance(const Diffuser *medium, float radius, float paths) {
    const float sigma_a = 1.0f - medium->albedo, sigma_s = medium->albedo * (1.0f - medium->g);
    const float sigma_t = sigma_a + sigma_s;
    const float diffusion = (sigma_a + sigma_t) / (3.0f * square(sigma_t));
    const float decay = sqrtf(sigma_a / diffusion);
    const float of_fluence = 0.25f - 0.5f * medium->fresnel_moments[0];
    const float of_flux = 0.5f - 1.5f * medium->fresnel_moments[1];
    const float depth = paths / sigma_t;
    const float height =
        depth + diffusion * (1.0f + 3.0f * medium->fresnel_moments[1]) / of_fluence;

    const float real = hypotf(radius, depth), image = hypotf(radius, height);
    const float from_real = expf(-decay * real) / real, from_image = expf(-decay * image) / image;
    const float fluence = (from_real - from_image) / diffusion;
    const float flux = depth * (1.0f + decay * real) * from_real / square(real) +
                       height * (1.0f + decay * image) * from_image / square(image);
    const float correction = 1.0f - expf(-2.0f * sigma_t * (real + depth));
    return correction * square(sigma_s / sigma_t) * (of_fluence * fluence + of_flux * flux) /
           (4.0f * PI);
}

/* The same for one scattering, so many free paths below where the surface would reflect it all. */
static float scattered_exitance(const Diffuser *medium, float radius, float paths) {
    const float critical = radius * safe_sqrt(square(medium->eta) - 1.0f), g = medium->g;
    const float depth = critical + paths, distance = hypotf(radius, depth);
    const float cosine = depth / distance, base = 1.0f + g * (g + 2.0f * cosine);
    const float phase = (1.0f - square(g)) / (4.0f * PI * base * sqrtf(base));
    return medium->albedo * expf(-distance - critical) * phase * cosine *
           (1.0f - fresnel_dielectric(cosine, 1.0f / medium->eta)) / square(distance);
}

static ProfileSummary profile_summarize(const Diffuser *medium) {
    float total = 0.0f, roots = 0.0f;
    for (int i = 0; i < PROFILE_DEPTHS; i++) {
        /* Depths crowd at the surface, which the narrowest part of the profile comes from. */
        const float x = stratum_centre(i, PROFILE_DEPTHS), paths = -log1pf(-square(x));
        float radius = FIRST_RADIUS;
        for (int j = 0; j < PROFILE_RADII; j++) {
            const float ring = 2.0f * x * square(radius) *
                               (diffused_exitance(medium, radius, paths) +
                                scattered_exitance(medium, radius, paths));
            total += ring;
            roots += ring * sqrtf(radius);
            radius *= RADIUS_RATIO;
        }
    }
    const float reflectance = total * 2.0f * PI * logf(RADIUS_RATIO) / PROFILE_DEPTHS;
    return (ProfileSummary){saturate_float(reflectance),
                            total > 0.0f ? square(roots / total) : 1.0f};
}

/* In its own free paths. Fitted, within 3%, to 200,000 walks in a half-space. */
static float walk_width(float reflectance) {
    const float x = sqrtf(sqrtf(subsurface_absorption(reflectance)));
    return 1.0f / square(fmaf(fmaf(0.29f, x, 0.72f), x, 0.506f));
}

static float profile_stretch(ProfileSummary profile) {
    return profile.width / walk_width(profile.reflectance);
}

/* Between the two profiles whose reflectances enclose this one, or else that of the nearest. */
static float stretch_at(const ProfileSummary profiles[SUBSURFACE_ENTRIES], float reflectance) {
    const ProfileSummary *high = profiles + 1;
    while (high < profiles + SUBSURFACE_ENTRIES - 1 && high->reflectance < reflectance) {
        high++;
    }
    const ProfileSummary *low = high - 1;
    const float rise = max_float(high->reflectance - low->reflectance, FLT_EPSILON);
    return lerp_float(profile_stretch(*low), profile_stretch(*high),
                      saturate_float((reflectance - low->reflectance) / rise));
}

void subsurface_table_fill(SubsurfaceTable *table, float eta, float g) {
    Diffuser medium = {
        eta, g, 0.0f, {fresnel_moment(1.0f / eta, 1), fresnel_moment(1.0f / eta, 2)}};
    /* Under a very high index nothing would get out, and the dipole would lie at infinity. */
    medium.fresnel_moments[0] = min_float(medium.fresnel_moments[0], 0.499f);
    ProfileSummary profiles[SUBSURFACE_ENTRIES];
    for (int i = 0; i < SUBSURFACE_ENTRIES; i++) {
        const float place = (float)i / (SUBSURFACE_ENTRIES - 1);
        medium.albedo = max_float(1.0f - square(square(1.0f - place)), LEAST_ALBEDO);
        profiles[i] = profile_summarize(&medium);
        table->reflectance[i] = i > 0 ? profiles[i].reflectance : 0.0f;
    }
    for (int i = 0; i < SUBSURFACE_ENTRIES; i++) {
        table->stretch[i] = stretch_at(profiles, (float)i / (SUBSURFACE_ENTRIES - 1));
    }
    table->eta = eta;
    table->exit_gain = 1.0f / max_float(1.0f - 2.0f * fresnel_moment(eta, 1), FLT_EPSILON);
}
