/* The built-in light: a photographer's studio, with soft boxes round a seamless grey backdrop.
 * A white surface that faces the camera comes out just under 1, so that it needs no exposure. */
#include "staging/lighting.h"

enum {
    STUDIO_WIDTH = 512,
    STUDIO_HEIGHT = 256,
};

#define FLOOR_RADIANCE 0.20f
#define WALL_RADIANCE 0.11f
#define CEILING_RADIANCE 0.22f
#define HALO_RADIANCE 0.17f /* Of the pool of light on the backdrop, behind the model. */
#define HALO_EDGE_COSINE 0.8f
#define PANEL_SOFT_EDGE 0.25f /* As a share of a panel's half size. */

typedef struct Panel {
    float azimuth, elevation; /* In degrees: right of the camera's back, and above the horizon. */
    Vec2 half_size;           /* At a distance of 1. */
    Rgb radiance;
} Panel;

static const Panel PANELS[] = {
    {-44, 41, {0.36f, 0.30f}, {8.6f, 8.3f, 7.8f}}, /* Key. */
    {54, 10, {0.30f, 0.50f}, {1.1f, 1.2f, 1.35f}}, /* Fill. */
    {160, 68, {0.55f, 0.14f}, {3.2f, 3.2f, 3.2f}}, /* Overhead. */
    {116, 24, {0.10f, 0.42f}, {5.6f, 5.9f, 6.4f}}, /* Rims, outside the view. */
    {-116, 20, {0.08f, 0.42f}, {3.0f, 3.0f, 3.0f}},
    {-20, -4, {1.5f, 0.75f}, {0.26f, 0.26f, 0.26f}}, /* A white card, for metal to reflect. */
};

static float smooth_step(float t) {
    const float s = saturate_float(t);
    return s * s * (3.0f - 2.0f * s);
}

static Frame panel_frame(const Panel *panel) {
    const float azimuth = panel->azimuth * RADIANS_PER_DEGREE;
    const float elevation = panel->elevation * RADIANS_PER_DEGREE;
    const Vec3 towards =
        vec3(sinf(azimuth) * cosf(elevation), sinf(elevation), cosf(azimuth) * cosf(elevation));
    const Vec3 across = vec3(cosf(azimuth), 0.0f, -sinf(azimuth));
    return (Frame){across, vec3_cross(towards, across), towards};
}

Vec3 studio_key(void) {
    return panel_frame(&PANELS[0]).z;
}

static float panel_coverage(const Panel *panel, Vec3 local) {
    const Vec2 edge = vec2(panel->half_size.x * local.z, panel->half_size.y * local.z);
    if (fabsf(local.x) >= edge.x || fabsf(local.y) >= edge.y) {
        return 0.0f;
    }
    return smooth_step((1.0f - fabsf(local.x) / edge.x) / PANEL_SOFT_EDGE) *
           smooth_step((1.0f - fabsf(local.y) / edge.y) / PANEL_SOFT_EDGE);
}

static float backdrop_radiance(float height) {
    return height < 0.0f ? lerp_float(WALL_RADIANCE, FLOOR_RADIANCE, smooth_step(-height / 0.7f))
                         : lerp_float(WALL_RADIANCE, CEILING_RADIANCE, smooth_step(height));
}

static float halo_radiance(float cosine) {
    return HALO_RADIANCE *
           square(saturate_float((cosine - HALO_EDGE_COSINE) / (1.0f - HALO_EDGE_COSINE)));
}

bool studio_paint(float view_height, TextureImage *image, Error *error) {
    float(*texels)[4] = memory_aligned((size_t)STUDIO_WIDTH * STUDIO_HEIGHT, sizeof *texels, error);
    if (!texels) {
        return false;
    }
    const Vec3 view = vec3(0.0f, view_height, -complement_root(view_height));
    Frame frames[COUNT_OF(PANELS)];
    for (size_t i = 0; i < COUNT_OF(PANELS); i++) {
        frames[i] = panel_frame(&PANELS[i]);
    }
    Vec2 headings[STUDIO_WIDTH];
    for (int x = 0; x < STUDIO_WIDTH; x++) {
        const float longitude = 2.0f * PI * (((float)x + 0.5f) / STUDIO_WIDTH - 0.5f);
        headings[x] = vec2(sinf(longitude), -cosf(longitude));
    }
    for (int y = 0; y < STUDIO_HEIGHT; y++) {
        const float polar = PI * ((float)y + 0.5f) / STUDIO_HEIGHT;
        const float height = cosf(polar);
        const float ring = sinf(polar);
        const float backdrop = backdrop_radiance(height);
        for (int x = 0; x < STUDIO_WIDTH; x++) {
            const Vec3 direction = vec3(ring * headings[x].x, height, ring * headings[x].y);
            Rgb radiance = rgb_grey(backdrop + halo_radiance(vec3_dot(direction, view)));
            for (size_t i = 0; i < COUNT_OF(PANELS); i++) {
                const float coverage =
                    panel_coverage(&PANELS[i], frame_to_local(frames[i], direction));
                radiance = rgb_madd(PANELS[i].radiance, coverage, radiance);
            }
            const float texel[4] = {radiance.r, radiance.g, radiance.b, 1.0f};
            memcpy(texels[y * STUDIO_WIDTH + x], texel, sizeof texel);
        }
    }
    *image = (TextureImage){texels, STUDIO_WIDTH, STUDIO_HEIGHT, TEXEL_RGBA_FLOAT};
    return true;
}
