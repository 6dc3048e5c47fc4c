/* Albedos of the glTF material's lobes, by which they share light and make up their losses. */
#include "compile/material/quadrature.h"
#include "compile/material/tables.h"
#include "kernel/bsdf/principled.h"

enum {
    FACET_SAMPLES = 233, /* Fibonacci numbers, which suit the lattice. */
    SHEEN_SAMPLES = 144,
    BRUSHED_SAMPLES = 144,
};

static float row_roughness(int row) {
    return (float)row / (ALBEDO_TABLE_SIZE - 1);
}

static Vec3 column_direction(int column) {
    return direction_at(square((float)column / (ALBEDO_TABLE_SIZE - 1)), vec2(0.0f, 0.0f), 0.0f);
}

static SchlickAlbedo schlick_albedo_integrate(Vec2 alpha, Vec3 wo, int count) {
    SchlickAlbedo sum = {0};
    for (int i = 0; i < count; i++) {
        float weight;
        const FacetPaths paths = facet_paths(alpha, 1.0f, wo, tail_lattice(i, count, &weight));
        const float schlick = schlick_weight(paths.cosine);
        sum.head_on += weight * paths.reflected_share * (1.0f - schlick);
        sum.grazing += weight * paths.reflected_share * schlick;
    }
    return sum;
}

void schlick_albedo_fill(AlbedoTable *head_on, AlbedoTable *grazing, int row) {
    const Vec2 alpha = principled_alpha(row_roughness(row));
    for (int column = 0; column < ALBEDO_TABLE_SIZE; column++) {
        const SchlickAlbedo sum =
            schlick_albedo_integrate(alpha, column_direction(column), FACET_SAMPLES);
        head_on->rows[row][column] = sum.head_on;
        grazing->rows[row][column] = sum.grazing;
    }
}

static float entry_place(int index, int count) {
    return (float)index / (float)(count - 1);
}

void brushed_albedo_fill(BrushedTable *table, int roughness, int strength) {
    const Vec2 alpha =
        brushed_alpha(principled_alpha(entry_place(roughness, BRUSHED_ROUGHNESSES)).x,
                      entry_place(strength, BRUSHED_STRENGTHS));
    for (int azimuth = 0; azimuth < BRUSHED_AZIMUTHS; azimuth++) {
        const float turns = 0.5f * INV_PI * acosf(square(entry_place(azimuth, BRUSHED_AZIMUTHS)));
        for (int cosine = 0; cosine < BRUSHED_COSINES; cosine++) {
            const Vec3 wo =
                direction_at(square(entry_place(cosine, BRUSHED_COSINES)), alpha, turns);
            table->entries[roughness][strength][azimuth][cosine] =
                schlick_albedo_integrate(alpha, wo, BRUSHED_SAMPLES);
        }
    }
}

void glass_albedo_fill(AlbedoTable *table, float eta, int row) {
    const Vec2 alpha = principled_alpha(row_roughness(row));
    const float head_on = square((eta - 1.0f) / (eta + 1.0f));
    for (int column = 0; column < ALBEDO_TABLE_SIZE; column++) {
        const Vec3 wo = column_direction(column);
        float sum = 0.0f;
        for (int i = 0; i < FACET_SAMPLES; i++) {
            float weight;
            const FacetPaths paths =
                facet_paths(alpha, eta, wo, tail_lattice(i, FACET_SAMPLES, &weight));
            const float fresnel =
                lerp_float(head_on, 1.0f, glass_schlick_weight(paths.cosine, eta));
            sum += weight * lerp_float(paths.refracted_share, paths.reflected_share, fresnel);
        }
        table->rows[row][column] = sum;
    }
}

/* Points cover one side of the plane of wo, and crowd near the horizon, where sheen is strong. */
void sheen_albedo_fill(AlbedoTable *table, int row) {
    const float alpha = sheen_alpha_from(row_roughness(row));
    for (int column = 0; column < ALBEDO_TABLE_SIZE; column++) {
        const Vec3 wo = column_direction(column);
        float sum = 0.0f;
        for (int i = 0; i < SHEEN_SAMPLES; i++) {
            float weight;
            const Vec2 u = tail_lattice(i, SHEEN_SAMPLES, &weight);
            sum += weight * sheen_eval(alpha, wo, warp_cap(vec2(u.x, 0.5f * u.y), 0.0f));
        }
        table->rows[row][column] = 2.0f * PI * sum;
    }
}
