/* Path guiding: that it lowers noise and nothing else, and that the schedule never shows in it. */
#include <math.h>

#include "base/memory.h"
#include "device/frame_state.h"
#include "frames.h"
#include "kernel/guiding/quadtree.h"
#include "kernel/sampling/sampler.h"

enum {
    SIDE = 32,
    LARGE_SIDE = 1500, /* Enough pixels that `auto` may guide from the ninth sample. */
};

static TesseraContext *context;
static TesseraView *room;

#define BOX                                                                                        \
    "LookAt 0 0 -0.95  0 -0.4 1  0 1 0 Camera \"perspective\" \"float fov\" 70\n"                  \
    "Integrator \"path\" \"integer maxdepth\" 4 PixelFilter \"box\"\nWorldBegin\n"                 \
    "Material \"diffuse\" \"rgb reflectance\" [0.6 0.5 0.4]\n"                                     \
    "Shape \"trianglemesh\" \"point3 P\" [-1 -1 -1  1 -1 -1  1 1 -1  -1 1 -1\n"                    \
    "  -1 -1 1  1 -1 1  1 1 1  -1 1 1] \"integer indices\" [0 1 2 0 2 3  4 5 6 4 6 7\n"            \
    "  0 1 5 0 5 4  3 2 6 3 6 7  0 3 7 0 7 4  1 2 6 1 6 5]\n"

/* The lamp faces the ceiling from close by, so sampling it finds nothing from within the room. */
static const char hard_room[] =
    BOX "AttributeBegin AreaLightSource \"diffuse\" \"rgb L\" [300 300 300]\n"
        "Translate 0.3 0.88 -0.3 Rotate -90 1 0 0 Shape \"disk\" \"float radius\" 0.08\n"
        "AttributeEnd\n"
        "Translate -0.5 -0.6 0.5 Material \"coateddiffuse\" Shape \"sphere\" \"float radius\" 0.4\n"
        "Translate 1 0 0 Material \"diffusetransmission\" Shape \"sphere\" \"float radius\" 0.4\n";

static const char easy_room[] = BOX "LightSource \"point\" \"rgb I\" [1 1 1]\n";

static TesseraFrameDesc raw(TesseraGuiding guiding, uint32_t spp, uint32_t seed) {
    return (TesseraFrameDesc){.spp = spp, .seed = seed, .no_denoise = true, .guiding = guiding};
}

static void a_quadtree_draws_points_as_its_density_says(void **state) {
    (void)state;
    enum {
        POINTS = 1 << 20
    };
    static Quadtree tree;
    static uint32_t counts[QUADTREE_BINS];
    for (uint32_t node = 0; node < QUADTREE_NODES; node++) {
        float shares[4];
        for (uint32_t i = 0; i < 4; i++) {
            shares[i] = 0.01f + square(unit_float(hash_combine(node, i + 1)));
        }
        tree.nodes[node] = quadtree_node(shares);
    }
    for (uint32_t i = 0; i < POINTS; i++) {
        counts[quadtree_bin(quadtree_sample(&tree, sobol_pair(i, 1)))]++;
    }
    double total = 0;
    for (uint32_t bin = 0; bin < QUADTREE_BINS; bin++) {
        const double share = quadtree_density(&tree, bin) / QUADTREE_BINS;
        assert_near(counts[bin], share * POINTS, 8); /* Stratified: chance would give hundreds. */
        total += share;
    }
    assert_near(total, 1, 1e-5);
}

typedef struct Moments {
    double mean, variance; /* The second is of one pixel. */
} Moments;

static Moments moments_of(TesseraView *view, TesseraGuiding guiding, uint32_t spp) {
    Image a = frames_render(view, raw(guiding, spp, 1));
    Image b = frames_render(view, raw(guiding, spp, 2));
    const double count = (double)image_value_count(&a);
    Moments moments = {0};
    for (size_t i = 0; i < image_value_count(&a); i++) {
        moments.mean += (a.values[i] + b.values[i]) / (2 * count);
        moments.variance += pow(a.values[i] - b.values[i], 2) / (2 * count);
    }
    image_free(&a);
    image_free(&b);
    return moments;
}

/* Of the difference between their means. */
static double deviation_between(Moments a, Moments b) {
    return sqrt((a.variance + b.variance) / (2 * SIDE * SIDE));
}

static void it_gives_the_same_light_with_less_noise(void **state) {
    (void)state;
    const Moments on = moments_of(room, TESSERA_GUIDING_ON, 512);
    const Moments off = moments_of(room, TESSERA_GUIDING_OFF, 512);
    const double deviation = deviation_between(on, off);
    print_message("means %g and %g, deviation %g; variance %g times lower\n", on.mean, off.mean,
                  deviation, off.variance / on.variance);
    assert_true(deviation < 0.015 * off.mean);
    assert_near(on.mean, off.mean, 4 * deviation);
    assert_true(on.variance < off.variance / 2);
}

static void assert_frame_is(Image expected, TesseraView *view, TesseraFrameDesc desc) {
    Image image = frames_render(view, desc);
    assert_near(frames_worst_difference(expected, image, desc.crop[0], desc.crop[1]), 0, 0);
    image_free(&image);
}

static void the_first_samples_are_not_guided(void **state) {
    (void)state;
    Image unguided = frames_render(room, raw(TESSERA_GUIDING_OFF, 8, 0));
    assert_frame_is(unguided, room, raw(TESSERA_GUIDING_ON, 8, 0));
    image_free(&unguided);
}

static void neither_schedule_nor_crop_nor_resuming_shows(void **state) {
    (void)state;
    static const TesseraSchedule schedules[] = {
        {sizeof(TesseraSchedule), .tile_width = 19, 17, .streams = 3, .threads = 2},
        {sizeof(TesseraSchedule), .tile_width = 16, 16, .launch = TESSERA_LAUNCH_DEVICE},
    };
    for (int adaptive = 0; adaptive < 2; adaptive++) {
        TesseraFrameDesc desc = raw(TESSERA_GUIDING_ON, 21, 0);
        desc.adaptive = adaptive;
        Image whole = frames_render(room, desc);
        desc.schedule = &schedules[0];
        if (!adaptive) {
            memcpy(desc.crop, (const int[]){5, 9, 20, 11}, sizeof desc.crop);
        }
        desc.checkpoint = scratch_path(adaptive ? "adaptive.film" : "uniform.film");
        desc.spp = 11;
        Image part = frames_render(room, desc);
        desc.schedule = &schedules[1];
        desc.spp = 21;
        assert_frame_is(whole, room, desc);
        image_free(&part);
        image_free(&whole);
    }
}

static bool is_guided(const char *scene, TesseraFrameDesc desc) {
    TesseraView *view =
        frames_view(context, scratch_write_text("large.pbrt", scene), LARGE_SIDE, LARGE_SIDE);
    memcpy(desc.crop, (const int[]){700, 700, 4, 4}, sizeof desc.crop);
    TesseraFrame *frame = frames_submit(view, desc);
    const Image image = frames_layer(frame, TESSERA_LAYER_COLOR);
    const TesseraFrameInfo info = *tessera_frame_info(frame);
    assert_int_equal(info.discarded_samples, 0);
    if (!info.is_guided) {
        assert_int_equal(info.passes, 1);
        desc.guiding = TESSERA_GUIDING_OFF;
        Image unguided = frames_render(view, desc);
        assert_near(frames_worst_difference(image, unguided, 0, 0), 0, 0);
        image_free(&unguided);
    }
    tessera_frame_release(frame);
    tessera_view_release(view);
    return info.is_guided;
}

static void auto_guides_only_where_it_pays_and_changes_no_picture(void **state) {
    (void)state;
    TesseraFrameDesc desc = raw(TESSERA_GUIDING_AUTO, 12, 0);
    assert_true(is_guided(hard_room, desc));
    assert_false(is_guided(easy_room, desc));
    desc.clamp = 10;
    assert_false(is_guided(hard_room, desc));
}

static void there_need_be_nothing_to_learn(void **state) {
    (void)state;
    static const char *const scenes[] = {BOX, "WorldBegin LightSource \"infinite\""};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        TesseraView *view = frames_view(context, scratch_write_text("bare.pbrt", scenes[i]), 1, 3);
        Image unguided = frames_render(view, raw(TESSERA_GUIDING_OFF, 12, 0));
        assert_frame_is(unguided, view, raw(TESSERA_GUIDING_ON, 12, 0));
        image_free(&unguided);
        tessera_view_release(view);
    }
}

/* On a GPU its guided kernel holds fewer threads than the one that it starts with. */
static void a_model_can_be_guided(void **state) {
    (void)state;
    static const char corner[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\nf 1 4 2\n";
    TesseraView *view = frames_view(context, scratch_write_text("corner.obj", corner), SIDE, SIDE);
    const Moments on = moments_of(view, TESSERA_GUIDING_ON, 16);
    const Moments off = moments_of(view, TESSERA_GUIDING_OFF, 16);
    assert_true(on.mean != off.mean);
    assert_near(on.mean, off.mean, 4 * deviation_between(on, off));
    tessera_view_release(view);
}

/* The survey has 2^14 pairs of paths, the rounds at 8 spp 2^15 and 2^17, and that at 16 has 2^19.
 */
static void a_round_is_forecast_at_the_pace_so_far(void **state) {
    (void)state;
    FrameState frame = {
        .job = {
            .width = LARGE_SIDE, .height = LARGE_SIDE, .guiding = TESSERA_GUIDING_ON, .spp = 64}};
    assert_true(learner_is_due(&frame, 0));
    assert_near(learner_round_seconds(&frame), 0, 0);
    frame.learner = (Learner){.rounds_done = 1, .seconds = 0.5};
    assert_near(learner_round_seconds(&frame), 1, 1e-9);
    frame.learner = (Learner){.rounds_done = 3, .seconds = 11};
    assert_false(learner_is_due(&frame, 15));
    assert_true(learner_is_due(&frame, 16));
    assert_near(learner_round_seconds(&frame), 32, 1e-9);
}

static void a_resumed_frame_that_is_out_of_time_learns_nothing(void **state) {
    (void)state;
    TesseraFrameDesc desc = raw(TESSERA_GUIDING_ON, 9, 0);
    desc.checkpoint = scratch_path("late.film");
    Image saved = frames_render(room, desc);
    desc.spp = 64;
    desc.time_limit = 1e-9;
    TesseraFrame *frame = frames_submit(room, desc);
    assert_near(frames_worst_difference(saved, frames_layer(frame, TESSERA_LAYER_COLOR), 0, 0), 0,
                0);
    const TesseraFrameInfo *info = tessera_frame_info(frame);
    assert_int_equal(info->stopped, TESSERA_STOPPED_BY_TIME_LIMIT);
    assert_near(info->learning_seconds, 0, 0);
    tessera_frame_release(frame);
    image_free(&saved);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quadtree_draws_points_as_its_density_says),
        cmocka_unit_test(it_gives_the_same_light_with_less_noise),
        cmocka_unit_test(the_first_samples_are_not_guided),
        cmocka_unit_test(neither_schedule_nor_crop_nor_resuming_shows),
        cmocka_unit_test(auto_guides_only_where_it_pays_and_changes_no_picture),
        cmocka_unit_test(there_need_be_nothing_to_learn),
        cmocka_unit_test(a_model_can_be_guided),
        cmocka_unit_test(a_round_is_forecast_at_the_pace_so_far),
        cmocka_unit_test(a_resumed_frame_that_is_out_of_time_learns_nothing),
    };
    const TesseraDeviceKind kind = frames_device(argc, argv);
    if (kind == TESSERA_DEVICE_CUDA && frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    context = frames_context(kind);
    room = frames_view(context, scratch_write_text("room.pbrt", hard_room), SIDE, SIDE);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tessera_view_release(room);
    tessera_context_release(context);
    return failures;
}
