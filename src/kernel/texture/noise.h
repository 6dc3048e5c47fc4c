/* Perlin's noise ("Improving Noise", 2002) and sums of its octaves, with pbrt's constants, so that
 * a scene's patterns fall where its author put them. */
#pragma once

#include "math/vec.h"

enum {
    NOISE_PERIOD = 256
};

#define NOISE_LACUNARITY 1.99f /* Just under 2, so that the octaves' zeros do not line up. */
#define NOISE_MEAN_SIZE 0.2f   /* What an octave too fine to see adds to turbulence. */

/* Perlin's own. */
TABLE uint8_t NOISE_PERMUTATION[NOISE_PERIOD] = {
    151, 160, 137, 91,  90,  15,  131, 13,  201, 95,  96,  53,  194, 233, 7,   225, 140, 36,  103,
    30,  69,  142, 8,   99,  37,  240, 21,  10,  23,  190, 6,   148, 247, 120, 234, 75,  0,   26,
    197, 62,  94,  252, 219, 203, 117, 35,  11,  32,  57,  177, 33,  88,  237, 149, 56,  87,  174,
    20,  125, 136, 171, 168, 68,  175, 74,  165, 71,  134, 139, 48,  27,  166, 77,  146, 158, 231,
    83,  111, 229, 122, 60,  211, 133, 230, 220, 105, 92,  41,  55,  46,  245, 40,  244, 102, 143,
    54,  65,  25,  63,  161, 1,   216, 80,  73,  209, 76,  132, 187, 208, 89,  18,  169, 200, 196,
    135, 130, 116, 188, 159, 86,  164, 100, 109, 198, 173, 186, 3,   64,  52,  217, 226, 250, 124,
    123, 5,   202, 38,  147, 118, 126, 255, 82,  85,  212, 207, 206, 59,  227, 47,  16,  58,  17,
    182, 189, 28,  42,  223, 183, 170, 213, 119, 248, 152, 2,   44,  154, 163, 70,  221, 153, 101,
    155, 167, 43,  172, 9,   129, 22,  39,  253, 19,  98,  108, 110, 79,  113, 224, 232, 178, 185,
    112, 104, 218, 246, 97,  228, 251, 34,  242, 193, 238, 210, 144, 12,  191, 179, 162, 241, 81,
    51,  145, 235, 249, 14,  239, 107, 49,  192, 214, 31,  181, 199, 106, 157, 184, 84,  204, 176,
    115, 121, 50,  45,  127, 4,   150, 254, 138, 236, 205, 93,  222, 114, 67,  29,  24,  72,  243,
    141, 128, 195, 78,  66,  215, 61,  156, 180};

INLINE uint32_t noise_permute(uint32_t index) {
    return NOISE_PERMUTATION[index % NOISE_PERIOD];
}

/* The slope toward one of a cube's twelve edges, times the offset. Four edges come twice. */
INLINE float noise_ramp(uint32_t hash, float x, float y, float z) {
    const bool in_xy = (hash & 14) == 12 || !(hash & 12);
    const float first = in_xy || !(hash & 8) ? x : y, second = in_xy ? y : z;
    return (hash & 1 ? -first : first) + (hash & 2 ? -second : second);
}

INLINE float noise_fade(float t) {
    return cube(t) * fmaf(t, fmaf(t, 6.0f, -15.0f), 10.0f);
}

/* The place of a whole number within the period, however large it is. */
INLINE uint32_t noise_cell(float whole) {
    const float periods = floorf(whole * (1.0f / NOISE_PERIOD));
    return (uint32_t)clamp_float(fmaf(periods, -NOISE_PERIOD, whole), 0.0f, NOISE_PERIOD - 1);
}

/* Along the edge of a cell that runs in z. `column` is the hash of its x and y, plus its z. */
INLINE float noise_edge(uint32_t column, float x, float y, float z, float fade) {
    return lerp_float(noise_ramp(noise_permute(column), x, y, z),
                      noise_ramp(noise_permute(column + 1), x, y, z - 1.0f), fade);
}

/* Zero at whole coordinates, and within 1.04 of zero everywhere. */
INLINE float perlin_noise(Vec3 p) {
    const Vec3 corner = vec3(floorf(p.x), floorf(p.y), floorf(p.z));
    const Vec3 d = vec3_sub(p, corner);
    const Vec3 fade = vec3(noise_fade(d.x), noise_fade(d.y), noise_fade(d.z));
    const uint32_t x = noise_cell(corner.x), y = noise_cell(corner.y), z = noise_cell(corner.z);
    float faces[2];
    UNROLL
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t row = noise_permute(x + i) + y;
        const float across = d.x - (float)i;
        faces[i] = lerp_float(
            noise_edge(noise_permute(row) + z, across, d.y, d.z, fade.z),
            noise_edge(noise_permute(row + 1) + z, across, d.y - 1.0f, d.z, fade.z), fade.y);
    }
    return lerp_float(faces[0], faces[1], fade.x);
}

/* How many of `octaves` are coarser than a footprint of this width, in the noise's own space. */
INLINE float noise_octaves_seen(float footprint, int octaves) {
    return clamp_float(-1.0f - log2f(footprint), 0.0f, (float)octaves);
}

/* The weight of an octave, of which `left` remains to be counted. The last fades in. */
INLINE float noise_octave_share(float left) {
    const float t = saturate_float((left - 0.3f) * 2.5f);
    return square(t) * fmaf(t, -2.0f, 3.0f);
}

/* Fractional Brownian motion: each octave is `roughness` times as strong as the one before. */
INLINE float noise_fbm(Vec3 p, float roughness, float octaves) {
    float sum = 0.0f, strength = 1.0f, frequency = 1.0f;
    NO_UNROLL
    for (int i = 0; (float)i < octaves; i++) {
        const float weight = strength * noise_octave_share(octaves - (float)i);
        sum = fmaf(weight, perlin_noise(vec3_scale(p, frequency)), sum);
        strength *= roughness;
        frequency *= NOISE_LACUNARITY;
    }
    return sum;
}

/* The same sum of absolute values, in which the octaves past those `seen` count as their mean. As
 * in pbrt, so does the octave that is fading in, once more. */
INLINE float noise_turbulence(Vec3 p, float roughness, float seen, int octaves) {
    float sum = 0.0f, strength = 1.0f, frequency = 1.0f;
    NO_UNROLL
    for (int i = 0; i <= octaves; i++) {
        const float share = noise_octave_share(seen - (float)i);
        if (i <= (int)seen) {
            const float size = share > 0.0f ? fabsf(perlin_noise(vec3_scale(p, frequency))) : 0.0f;
            sum = fmaf(strength, lerp_float(NOISE_MEAN_SIZE, size, share), sum);
        }
        if (i >= (int)seen && i < octaves) {
            sum = fmaf(strength, NOISE_MEAN_SIZE, sum);
        }
        strength *= roughness;
        frequency *= NOISE_LACUNARITY;
    }
    return sum;
}
