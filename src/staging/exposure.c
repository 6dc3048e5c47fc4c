/* Meters the light that falls on surfaces, as an incident meter does, by dividing what leaves them
 * by their albedo. A meter that only sees the picture would turn black and white models grey. */
#include "staging/exposure.h"

#include "scene/scene.h"

#define GLOSS_ALBEDO 0.04f /* What even a black surface reflects. */
#define LIT_QUANTILE 0.85f /* White comes out at LIT_WHITE where the light is this bright. */
#define LIT_WHITE 0.85f
#define LIT_MOST_CONTRAST 8.0f /* Over the median: past it, a hot spot is left to burn out. */
#define LEAST_LIT_SHARE 0.1f   /* Of the surfaces in view. With fewer, they show their own light. */
#define GLOW_QUANTILE 0.9f
#define DIMMEST_GLOW 0.1f         /* From here to 1, such surfaces are shown as they are. */
#define BRIGHTEST_BACKGROUND 0.9f /* For its median. */
#define STUDIO_MOST_GAIN 1.25f    /* Dark metal reads as poor light, and the studio's is known. */
#define CARD_AGREEMENT 2.0f   /* A surface that reads within this factor of the card is matte. */
#define CARD_MOST_EXCESS 8.0f /* Of the gain that surfaces ask for, over the card's. */
#define LEAST_MATTE_SHARE 0.02f
#define BURNT_OUT 1.5f
#define MOST_STOPS 40.0f

/* What a sample reads on one sensor, or 0 if that sensor ignores it. */
typedef float (*Sensor)(const ExposureSample *sample);

static float sense_incident(const ExposureSample *sample) {
    const float scattered = rgb_luminance(sample->scattered);
    const bool is_lit = sample->hit && scattered > rgb_luminance(sample->direct);
    return is_lit ? scattered / min_float(rgb_luminance(sample->albedo) + GLOSS_ALBEDO, 1.0f)
                  : 0.0f;
}

static float sense_card(const ExposureSample *sample) {
    return rgb_luminance(sample->direct) <= rgb_luminance(sample->scattered) ? sample->card : 0.0f;
}

static float sense_matte(const ExposureSample *sample) {
    const float incident = sense_incident(sample);
    const bool is_matte =
        CARD_AGREEMENT * incident > sample->card && incident < CARD_AGREEMENT * sample->card;
    return is_matte ? rgb_luminance(sample->scattered) : 0.0f;
}

static float sense_surface(const ExposureSample *sample) {
    return sample->hit ? rgb_largest(rgb_add(sample->direct, sample->scattered)) : 0.0f;
}

static float sense_background(const ExposureSample *sample) {
    return sample->hit ? 0.0f : rgb_luminance(sample->direct);
}

typedef struct Reading {
    float level; /* 0 if no sample counted. */
    size_t count;
} Reading;

static int compare_floats(const void *a, const void *b) {
    const float left = *(const float *)a;
    const float right = *(const float *)b;
    return (left > right) - (left < right);
}

static Reading sensor_read(Sensor sensor, float quantile, const ExposureSample *samples,
                           size_t count, float *levels) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        levels[kept] = sensor(&samples[i]);
        kept += isnormal(levels[kept]) && levels[kept] > 0.0f;
    }
    qsort(levels, kept, sizeof *levels, compare_floats);
    return (Reading){kept ? levels[(size_t)(quantile * (float)(kept - 1))] : 0.0f, kept};
}

static Reading light_read(Sensor sensor, const ExposureSample *samples, size_t count,
                          float *levels) {
    const Reading bright = sensor_read(sensor, LIT_QUANTILE, samples, count, levels);
    const Reading typical = sensor_read(sensor, 0.5f, samples, count, levels);
    return (Reading){min_float(bright.level, LIT_MOST_CONTRAST * typical.level), bright.count};
}

typedef struct Readings {
    Reading incident, card, matte, surface, background;
} Readings;

/* Metal and glass show a lamp only in a highlight, and so read as darkness. The card overrules them
 * when they are far out, or would burn out what is matte. */
static float gain_check_by_card(float gain, const Readings *read) {
    const float surfaces = (float)read->surface.count;
    const float excess = gain * read->card.level / LIT_WHITE;
    const bool burns = (float)read->matte.count > LEAST_MATTE_SHARE * surfaces &&
                       gain * read->matte.level > BURNT_OUT;
    const bool is_overruled = (float)read->card.count > LEAST_LIT_SHARE * surfaces &&
                              excess > (burns ? CARD_AGREEMENT : CARD_MOST_EXCESS);
    return is_overruled ? gain / excess : gain;
}

static float gain_choose(const Readings *read, bool is_studio_lit) {
    const Reading incident = read->incident, surface = read->surface, background = read->background;
    float gain = 1.0f;
    if ((float)incident.count > LEAST_LIT_SHARE * (float)surface.count) {
        gain = LIT_WHITE / incident.level;
    } else if (surface.count > 0) {
        gain = clamp_float(surface.level, DIMMEST_GLOW, 1.0f) / surface.level;
    }
    gain = gain_check_by_card(gain, read);
    /* A backdrop must not burn out, but the view through a window may. */
    if (4 * background.count <= surface.count) {
        return gain;
    }
    return min_float(gain,
                     is_studio_lit ? STUDIO_MOST_GAIN : BRIGHTEST_BACKGROUND / background.level);
}

Material *exposure_cards(const Material *materials, size_t count, Error *error) {
    Material card = material_default(MATERIAL_DIFFUSE);
    card.colour = input_float(1.0f);
    card.prepared = (MaterialPrepared){.parts = PART_MATTE, .eta = 1.0f};
    Material *cards = memory_aligned(count, sizeof *cards, error);
    for (size_t i = 0; cards && i < count; i++) {
        const MaterialKind kind = materials[i].kind;
        cards[i] = kind == MATERIAL_INTERFACE || kind == MATERIAL_UNLIT ? materials[i] : card;
    }
    return cards;
}

bool exposure_choose(const ExposureSample *samples, size_t count, bool is_studio_lit, float *stops,
                     Error *error) {
    float *levels = memory_zeroed(count, sizeof *levels, error);
    if (!levels) {
        return false;
    }
    const Readings read = {
        .incident = light_read(sense_incident, samples, count, levels),
        .card = light_read(sense_card, samples, count, levels),
        .matte = sensor_read(sense_matte, 0.5f, samples, count, levels),
        .surface = sensor_read(sense_surface, GLOW_QUANTILE, samples, count, levels),
        .background = sensor_read(sense_background, 0.5f, samples, count, levels),
    };
    free(levels);
    const float exact = log2f(gain_choose(&read, is_studio_lit));
    *stops = roundf(10.0f * clamp_float(exact, -MOST_STOPS, MOST_STOPS)) / 10.0f + 0.0f;
    return true;
}
