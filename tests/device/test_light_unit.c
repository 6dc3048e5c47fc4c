/* A scene gives the same picture, scaled, however bright it is. */
#include <math.h>

#include "base/memory.h"
#include "frames.h"

enum {
    SIDE = 24,
    SPP = 16
};

static TesseraContext *context;

/* Each takes one number for its brightness. */
#define BALL_ON_FLOOR                                                                              \
    "Material \"conductor\" \"float roughness\" 0.002 Shape \"sphere\"\n"                          \
    "Material \"diffuse\" Translate 0 0 -1 Shape \"disk\" \"float radius\" 4\n"
#define SUN "LightSource \"distant\" \"point3 from\" [1 -1 2] \"point3 to\" [0 0 0]"
#define SKY "LightSource \"infinite\""
#define POINT "LightSource \"point\" \"point3 from\" [2 -2 3]"
#define LAMP "AttributeBegin Translate 1 0 1.3 AreaLightSource \"diffuse\" \"rgb L\" [900 600 300]"
#define LAMP_END "Shape \"sphere\" \"float radius\" 0.1 AttributeEnd\n"

/* Divided by `scale`. */
static Image render_scaled(const char *light, double scale, bool denoise) {
    Error error;
    char *text =
        string_format(&error,
                      "LookAt 0 -6 1  0 0 0  0 0 1 Camera \"perspective\" \"float fov\" 35\n"
                      "WorldBegin\n%s \"float scale\" %g\n%s" BALL_ON_FLOOR,
                      light, scale, light[0] == 'A' ? LAMP_END : "");
    TesseraView *view = frames_view(context, scratch_write_text("scaled.pbrt", text), SIDE, SIDE);
    TesseraFrame *frame =
        frames_submit(view, (TesseraFrameDesc){.spp = SPP, .no_denoise = !denoise});
    const Image image = frames_copy(frames_layer(frame, TESSERA_LAYER_COLOR));
    assert_int_equal(tessera_frame_info(frame)->discarded_samples, 0);
    for (size_t i = 0; i < image_value_count(&image); i++) {
        image.values[i] = (float)(image.values[i] / scale);
    }
    tessera_frame_release(frame);
    tessera_view_release(view);
    free(text);
    return image;
}

static void assert_scales(const char *light, bool denoise, int exponent_step) {
    Image plain = render_scaled(light, 1, denoise);
    assert_true(*image_pixel(&plain, 2, SIDE - 2) > 0.005);
    for (int exponent = -12; exponent <= 12; exponent += exponent_step) {
        Image scaled = render_scaled(light, pow(10, exponent), denoise);
        assert_near(frames_worst_difference(plain, scaled, 0, 0), 0, denoise ? 0.02 : 0.005);
        image_free(&scaled);
    }
    image_free(&plain);
}

static void raw_picture_scales(void **state) {
    assert_scales(*state, false, 2);
}

static void denoised_picture_scales(void **state) {
    assert_scales(*state, true, 24);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(raw_picture_scales, SUN),
        cmocka_unit_test_prestate(raw_picture_scales, SKY),
        cmocka_unit_test_prestate(raw_picture_scales, POINT),
        cmocka_unit_test_prestate(raw_picture_scales, LAMP),
        cmocka_unit_test_prestate(denoised_picture_scales, LAMP),
    };
    const TesseraDeviceKind kind = frames_device(argc, argv);
    if (kind == TESSERA_DEVICE_CUDA && frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    context = frames_context(kind);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tessera_context_release(context);
    return failures;
}
