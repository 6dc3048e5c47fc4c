#include "pictures.h"

#include "device.h"
#include "film/host_film.h"
#include "kernel/film/film_mean.h"
#include "support/support.h"

TruePixel subject_walls(int x, int y) {
    const bool left = 3 * x + y < 110;
    const bool dark_square = !left && (x / 6 + y / 6) % 2;
    const Rgb albedo = dark_square ? rgb(0.3f, 0.15f, 0.1f) : rgb(0.75f, 0.7f, 0.6f);
    const float shadow = 0.4f + 0.6f * saturate_float((float)(y - 20) / 25.0f);
    return (TruePixel){.scattered = rgb_scale(albedo, shadow * (left ? 0.4f : 1.2f)),
                       .albedo = albedo,
                       .normal = left ? vec3(1, 0, 0) : vec3(0, 0, 1),
                       .depth = 1};
}

Picture picture_create(int width, int height, uint32_t spp) {
    const Rect frame = {0, 0, width, height};
    Error error;
    DenoiseJob job = {.spp = spp, .white = 1, .area = frame};
    assert_succeeds(host_film_create(frame, true, &job.film, &error), &error);
    job.output = test_calloc(rect_pixels(job.film.area), sizeof(Rgb));
    job.errors = test_calloc(rect_pixels(job.film.area), sizeof(float));
    return (Picture){.job = job};
}

void picture_free(Picture *picture) {
    host_film_free(&picture->job.film);
    test_free(picture->job.output);
    test_free(picture->job.errors);
}

static int64_t sum_of(float mean, uint32_t count) {
    return llround((double)mean * FILM_ONE * count);
}

static void set_sums(int64_t sums[3], Rgb mean, uint32_t count) {
    sums[0] = sum_of(mean.r, count);
    sums[1] = sum_of(mean.g, count);
    sums[2] = sum_of(mean.b, count);
}

void picture_set(Picture *picture, int x, int y, const TruePixel *pixel, const Rgb halves[2]) {
    const uint32_t spp = picture->job.spp;
    FilmLight *light = &picture->job.film.light[rect_index(picture->job.film.area, x, y)];
    FilmGuides *guides = &picture->job.film.guides[rect_index(picture->job.film.area, x, y)];
    set_sums(light->scattered[0], halves[0], (spp + 1) / 2);
    set_sums(light->scattered[1], halves[1], spp / 2);
    set_sums(light->direct, pixel->direct, spp);
    light->background = lroundf(pixel->transparency * (float)spp);
    set_sums(guides->albedo, pixel->albedo, spp);
    set_sums(guides->normal, rgb(pixel->normal.x, pixel->normal.y, pixel->normal.z), spp);
    guides->depth = sum_of(pixel->depth, spp);
}

/* The mean of `count` samples of mean 1: log-normal, so that it is skewed as a render's noise is.
 */
static float noisy_factor(uint64_t *random, float noise, uint32_t count) {
    const float variance = log1pf(square(noise) / (float)(count ? count : 1));
    const float radius = sqrtf(-2.0f * variance * logf(1.0f - random_float(random)));
    return expf(radius * cosf(2.0f * PI * random_float(random)) - 0.5f * variance);
}

Picture picture_render(Subject subject, int width, int height, uint32_t spp, float noise) {
    Picture picture = picture_create(width, height, spp);
    picture.subject = subject;
    uint64_t random = spp;
    for (int i = 0; i < width * height; i++) {
        const TruePixel pixel = subject(i % width, i / width);
        Rgb halves[2];
        for (uint32_t half = 0; half < 2; half++) {
            const float factor = noisy_factor(&random, noise, (spp + 1 - half) / 2);
            halves[half] = rgb_scale(pixel.scattered, factor);
        }
        picture_set(&picture, i % width, i / width, &pixel, halves);
    }
    return picture;
}

void picture_filter(const Picture *picture) {
    const DenoiseJob *job = &picture->job;
    Error error;
    assert_succeeds(device_filter(job, MAX(job->area.width, job->area.height), &error), &error);
    for (int i = 0; i < job->area.width * job->area.height; i++) {
        const Rgb pixel = job->output[i];
        assert_true(isfinite(rgb_mean(pixel)) && pixel.r >= 0 && pixel.g >= 0 && pixel.b >= 0);
        assert_true(isfinite(job->errors[i]) && job->errors[i] >= 0);
    }
}

Rgb picture_filtered(const Picture *picture, int x, int y) {
    const DenoiseJob *job = &picture->job;
    return job->output[rect_index(job->area, x, y)];
}

Rgb picture_raw(const Picture *picture, int x, int y) {
    const DenoiseJob *job = &picture->job;
    const FilmLight *light = &job->film.light[rect_index(job->film.area, x, y)];
    return film_raw_colour(light, film_half_weight(light, job->spp, 0) +
                                      film_half_weight(light, job->spp, 1));
}

static Rgb true_colour(const Picture *picture, int x, int y) {
    const TruePixel pixel = picture->subject(x, y);
    return rgb_add(pixel.scattered, pixel.direct);
}

static double error_of(const Picture *picture, Rgb (*image)(const Picture *, int, int)) {
    const float floor = 0.01f * square(picture->job.white);
    double sum = 0;
    for (int y = 0; y < picture->job.film.area.height; y++) {
        for (int x = 0; x < picture->job.film.area.width; x++) {
            const Rgb truth = true_colour(picture, x, y);
            const Rgb gap = rgb_sub(image(picture, x, y), truth);
            sum += rgb_mean(rgb_mul(gap, gap)) / (square(rgb_mean(truth)) + floor);
        }
    }
    return sum;
}

double picture_gain(const Picture *picture) {
    return error_of(picture, picture_raw) / error_of(picture, picture_filtered);
}

double picture_forecast_ratio(const Picture *picture) {
    double forecast = 0;
    for (size_t i = 0; i < rect_pixels(picture->job.area); i++) {
        forecast += picture->job.errors[i];
    }
    return forecast / error_of(picture, picture_filtered);
}

double picture_brightness(const Picture *picture) {
    double filtered = 0, truth = 0;
    for (int y = 0; y < picture->job.film.area.height; y++) {
        for (int x = 0; x < picture->job.film.area.width; x++) {
            filtered += rgb_mean(picture_filtered(picture, x, y));
            truth += rgb_mean(true_colour(picture, x, y));
        }
    }
    return filtered / truth;
}
