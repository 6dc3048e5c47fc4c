/* Made-up films with a known right answer, and what the filter makes of them. */
#pragma once

#include "kernel/filter/denoise.h"
#include "math/vec.h"

/* One pixel as an endless render would give it. */
typedef struct TruePixel {
    Rgb scattered, direct, albedo;
    Vec3 normal;
    float depth;
    float transparency;
} TruePixel;

typedef TruePixel (*Subject)(int x, int y);

/* A job over a whole frame, with its own film and output. */
typedef struct Picture {
    Subject subject;
    DenoiseJob job;
} Picture;

/* Two walls that meet at a slant, one of them checked, under a soft shadow. */
TruePixel subject_walls(int x, int y);

/* With an empty film, and a white of 1. */
Picture picture_create(int width, int height, uint32_t spp);
void picture_free(Picture *picture);

/* Sets a pixel's sums, given the mean of each half's scattered light. */
void picture_set(Picture *picture, int x, int y, const TruePixel *pixel, const Rgb halves[2]);

/* Each sample of scattered light is off by `noise` times its value, on average. */
Picture picture_render(Subject subject, int width, int height, uint32_t spp, float noise);

/* Runs the job, and checks that every pixel is finite and not negative. */
void picture_filter(const Picture *picture);

/* `x` and `y` are in the full frame. */
Rgb picture_filtered(const Picture *picture, int x, int y);
Rgb picture_raw(const Picture *picture, int x, int y);

/* The raw image's relative squared error over the filtered one's. */
double picture_gain(const Picture *picture);

/* The error that the filter expects to have left, over that which it has. */
double picture_forecast_ratio(const Picture *picture);

/* The filtered image's mean over the true one's. */
double picture_brightness(const Picture *picture);
