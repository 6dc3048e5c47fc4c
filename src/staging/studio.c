/* The built-in light: a photographer's studio, with soft boxes round a seamless grey backdrop.
 * A white surface that faces the camera comes out just under 1, so that it needs no exposure. */
#include "staging/lighting.h"

enum {
    STUDIO_WIDTH = 512,
    STUDIO_HEIGHT = 256,
    MOST_PANELS = 6,
};

#define HALO_EDGE_COSINE 0.8f
#define PANEL_SOFT_EDGE 0.25f /* As a share of a panel's half size. */

typedef struct Panel {
    float azimuth, elevation; /* In degrees: right of the camera's back, and above the horizon. */
    Vec2 half_size;           /* At a distance of 1. */
    Rgb radiance;
} Panel;

typedef struct Studio {
    float floor, wall, ceiling; /* The backdrop's radiance. */
    float halo;                 /* That of a pool of light on it, behind the model. */
    size_t panel_count;
    Panel panels[MOST_PANELS];
} Studio;

static const Studio FOR_ONE_CAMERA = {
    .floor = 0.20f,
    .wall = 0.11f,
    .ceiling = 0.22f,
    .halo = 0.17f,
    .panel_count = 6,
    .panels = {
        {-44, 41, {0.36f, 0.30f}, {8.6f, 8.3f, 7.8f}}, /* Key. */
        {54, 10, {0.30f, 0.50f}, {1.1f, 1.2f, 1.35f}}, /* Fill. */
        {160, 68, {0.55f, 0.14f}, {3.2f, 3.2f, 3.2f}}, /* Overhead. */
        {116, 24, {0.10f, 0.42f}, {5.6f, 5.9f, 6.4f}}, /* Rims, outside the view. */
        {-116, 20, {0.08f, 0.42f}, {3.0f, 3.0f, 3.0f}},
        {-20, -4, {1.5f, 0.75f}, {0.26f, 0.26f, 0.26f}}, /* A white card, for metal to reflect. */
    }};

/* Every side is lit, and the boxes hang above the view of any camera that is not looking up. */
static const Studio ALL_ROUND = {.floor = 0.28f,
                                 .wall = 0.24f,
                                 .ceiling = 0.20f,
                                 .panel_count = 4,
                                 .panels = {
                                     {-44, 41, {0.36f, 0.30f}, {6.6f, 6.4f, 6.0f}},
                                     {52, 32, {0.50f, 0.24f}, {2.0f, 2.1f, 2.3f}},
                                     {140, 34, {0.40f, 0.26f}, {3.6f, 3.7f, 3.9f}},
                                     {-132, 32, {0.50f, 0.24f}, {2.0f, 2.0f, 2.0f}},
                                 }};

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

static float panel_coverage(const Panel *panel, Vec3 local) {
    const Vec2 edge = vec2(panel->half_size.x * local.z, panel->half_size.y * local.z);
    if (fabsf(local.x) >= edge.x || fabsf(local.y) >= edge.y) {
        return 0.0f;
    }
    return smooth_step((1.0f - fabsf(local.x) / edge.x) / PANEL_SOFT_EDGE) *
           smooth_step((1.0f - fabsf(local.y) / edge.y) / PANEL_SOFT_EDGE);
}

static float backdrop_radiance(const Studio *studio, float height) {
    return height < 0.0f ? lerp_float(studio->wall, studio->floor, smooth_step(-height / 0.7f))
                         : lerp_float(studio->wall, studio->ceiling, smooth_step(height));
}

static float halo_radiance(const Studio *studio, float cosine) {
    return studio->halo *
           square(saturate_float((cosine - HALO_EDGE_COSINE) / (1.0f - HALO_EDGE_COSINE)));
}

bool studio_paint(float view_height, TextureImage *image, Error *error) {
    float(*texels)[4] = memory_aligned((size_t)STUDIO_WIDTH * STUDIO_HEIGHT, sizeof *texels, error);
    if (!texels) {
        return false;
    }
    const Studio *studio = view_height == STUDIO_ALL_ROUND ? &ALL_ROUND : &FOR_ONE_CAMERA;
    const Vec3 view = vec3(0.0f, view_height, -complement_root(view_height));
    Frame frames[MOST_PANELS];
    for (size_t i = 0; i < studio->panel_count; i++) {
        frames[i] = panel_frame(&studio->panels[i]);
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
        const float backdrop = backdrop_radiance(studio, height);
        for (int x = 0; x < STUDIO_WIDTH; x++) {
            const Vec3 direction = vec3(ring * headings[x].x, height, ring * headings[x].y);
            Rgb radiance = rgb_grey(backdrop + halo_radiance(studio, vec3_dot(direction, view)));
            for (size_t i = 0; i < studio->panel_count; i++) {
                const float coverage =
                    panel_coverage(&studio->panels[i], frame_to_local(frames[i], direction));
                radiance = rgb_madd(studio->panels[i].radiance, coverage, radiance);
            }
            const float texel[4] = {radiance.r, radiance.g, radiance.b, 1.0f};
            memcpy(texels[y * STUDIO_WIDTH + x], texel, sizeof texel);
        }
    }
    *image = (TextureImage){texels, STUDIO_WIDTH, STUDIO_HEIGHT, TEXEL_RGBA_FLOAT};
    return true;
}
