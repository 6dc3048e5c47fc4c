/* The GPU's picture is the CPU's, within noise. */
#include <math.h>

#include "frames.h"

enum {
    WIDTH = 64,
    HEIGHT = 48,
    SPP = 32
};

static Image render_on(TesseraDeviceKind device, const char *scene, uint32_t seed) {
    TesseraContext *context = frames_context(device);
    TesseraView *view = frames_view(context, frames_bundled(scene), WIDTH, HEIGHT);
    const Image image =
        frames_render(view, (TesseraFrameDesc){.spp = SPP, .seed = seed, .no_denoise = true});
    tessera_view_release(view);
    tessera_context_release(context);
    return image;
}

typedef struct Gap {
    double bias, size;
} Gap;

/* Of values pressed into [0, 1), so that no firefly decides it. */
static Gap mean_gap(const Image *a, const Image *b) {
    const int count = WIDTH * HEIGHT * a->channels;
    Gap gap = {0, 0};
    for (int i = 0; i < count; i++) {
        const double difference = 1 / (1.0 + b->values[i]) - 1 / (1.0 + a->values[i]);
        gap.bias += difference / count;
        gap.size += fabs(difference) / count;
    }
    return gap;
}

/* With one seed the two devices follow the same paths until rounding parts them. */
static void devices_differ_less_than_two_seeds(void **state) {
    Image cpu = render_on(TESSERA_DEVICE_CPU, *state, 1);
    Image other_seed = render_on(TESSERA_DEVICE_CPU, *state, 2);
    Image gpu = render_on(TESSERA_DEVICE_CUDA, *state, 1);
    const Gap noise = mean_gap(&cpu, &other_seed);
    const Gap gap = mean_gap(&cpu, &gpu);
    assert_true(noise.size > 0);
    assert_near(gap.size, 0, noise.size);
    assert_near(gap.bias, 0, 5 * noise.size / sqrt(WIDTH * HEIGHT));
    image_free(&cpu);
    image_free(&other_seed);
    image_free(&gpu);
}

int main(void) {
    if (frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(devices_differ_less_than_two_seeds, "cornell-box.pbrt"),
        cmocka_unit_test_prestate(devices_differ_less_than_two_seeds, "many-lights.pbrt"),
        cmocka_unit_test_prestate(devices_differ_less_than_two_seeds, "materials.pbrt"),
        cmocka_unit_test_prestate(devices_differ_less_than_two_seeds,
                                  "../tests/pbrt/assets/patterns.pbrt"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
