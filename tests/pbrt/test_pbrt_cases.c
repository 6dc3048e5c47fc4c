/* Renders the scenes of cases/ on the CPU or, given the argument "cuda", on a GPU. No right value
 * comes from tessera: each is worked out beside its scene, or is pbrt-v4's. */
#include "support/support.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "base/input_file.h"
#include "case_file.h"
#include "image/pfm.h"
#include "import/import.h"
#include "math/rect.h"

#define FOLDER TESSERA_SOURCE_DIR "/tests/pbrt"

static TesseraContext *context;

static Rgb mean_of(const Image *image, Rect area) {
    double sum[3] = {0};
    assert_true(area.x + area.width <= image->width && area.y + area.height <= image->height);
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            for (int c = 0; c < 3; c++) {
                sum[c] += image->values[((size_t)y * image->width + x) * image->channels + c];
            }
        }
    }
    return rgb_scale(rgb((float)sum[0], (float)sum[1], (float)sum[2]),
                     1.0f / (float)(area.width * area.height));
}

static Rect whole(const Image *image) {
    return (Rect){0, 0, image->width, image->height};
}

static void check_colour(Rgb found, Rgb expected, double share) {
    const double tolerance = share * rgb_largest(expected) + 1e-4;
    assert_near(found.r, expected.r, tolerance);
    assert_near(found.g, expected.g, tolerance);
    assert_near(found.b, expected.b, tolerance);
}

/* A reference holds the means of blocks of pixels. Each block may be five times as far off. */
static void check_like(const Image *image, const char *name, double share) {
    char path[1024];
    (void)snprintf(path, sizeof path, FOLDER "/assets/pbrt-v4/%.*s.pfm", (int)strcspn(name, "\n"),
                   name);
    Bytes bytes;
    Image blocks;
    Error error;
    assert_succeeds(input_file_read(path, &bytes, &error), &error);
    assert_succeeds(pfm_decode(bytes.data, bytes.size, &blocks, &error), &error);
    check_colour(mean_of(image, whole(image)), mean_of(&blocks, whole(&blocks)), share);
    const int side = image->width / blocks.width;
    for (int y = 0; y < blocks.height; y++) {
        for (int x = 0; x < blocks.width; x++) {
            check_colour(mean_of(image, (Rect){x * side, y * side, side, side}),
                         mean_of(&blocks, (Rect){x, y, 1, 1}), 5 * share);
        }
    }
    image_free(&blocks);
    free(bytes.data);
}

static float next_number(char **at) {
    char *start = *at;
    const float value = strtof(start, at);
    assert_true(*at > start);
    return value;
}

static Rgb next_colour(char **at) {
    const float first = next_number(at);
    if (**at != ' ') {
        return rgb_grey(first);
    }
    const float second = next_number(at);
    return rgb(first, second, next_number(at));
}

static bool take(char **at, const char *word) {
    const bool found = strncmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static void check_image(const Image *image, char *text) {
    double share = 0.01;
    for (char *at = strstr(text, "#= "); at; at = strstr(at, "#= ")) {
        if (take(&at, "#= within ")) {
            share = next_number(&at);
        } else if (take(&at, "#= mean ")) {
            check_colour(mean_of(image, whole(image)), next_colour(&at), share);
        } else if (take(&at, "#= pixel ")) {
            const int x = (int)next_number(&at);
            const int y = (int)next_number(&at);
            check_colour(mean_of(image, (Rect){x, y, 1, 1}), next_colour(&at), share);
        } else if (take(&at, "#= size ")) {
            assert_int_equal(image->width, (int)next_number(&at));
            assert_int_equal(image->height, (int)next_number(&at));
        } else {
            assert_true(take(&at, "#= like "));
            check_like(image, at, share);
        }
    }
}

/* `mark` points to the text that the line expects. */
static void check_message(const char *text, const char *mark, const char *place,
                          const char *message) {
    char expected[256];
    (void)snprintf(expected, sizeof expected, "case.pbrt:%d", line_number(text, mark));
    assert_contains(place, expected);
    (void)snprintf(expected, sizeof expected, "%.*s", (int)strcspn(mark, "\n"), mark);
    assert_contains(message, expected);
}

static void check_warnings(char *text, const Warnings *warnings) {
    char *mark = text;
    for (size_t i = 0; i < warnings->list.count; i++) {
        const Warning *warning = &warnings->list.items[i];
        mark = strstr(mark, "#! warning ");
        if (!mark || !take(&mark, "#! warning ")) {
            fail_msg("%s: unexpected warning: %s", warning->place, warning->message);
            return;
        }
        check_message(text, mark, warning->place, warning->message);
    }
    assert_null(strstr(mark, "#! warning "));
}

static void check_import(char *text, const char *path, bool strict) {
    Scene scene = scene_empty();
    Warnings warnings = {.strict = strict};
    Error error = {0};
    const bool imported =
        import_scene(path, (ImportOptions){.warnings = &warnings}, &scene, &error);
    const char *refusal = strict ? "#! warning " : "#! error ";
    char *mark = strstr(text, refusal);
    if (mark && take(&mark, refusal)) {
        assert_false(imported);
        assert_int_equal(error.status, STATUS_BAD_INPUT);
        check_message(text, mark, error.message, error.message);
    } else {
        assert_succeeds(imported, &error);
        check_warnings(text, &warnings);
    }
    warnings_free(&warnings);
    scene_free(&scene);
}

typedef struct Rendering {
    TesseraView *view;
    TesseraFrame *frame;
    Image image; /* The frame's. */
} Rendering;

static Rendering render_scene(const char *path) {
    Error error;
    const TesseraFrameDesc raw = {sizeof raw, .no_denoise = true};
    TesseraScene *scene = tessera_scene_load(context, path, NULL, &error);
    TesseraWorld *world = scene ? tessera_world_create(scene, NULL, &error) : NULL;
    TesseraView *view = world ? tessera_view_create(world, NULL, &error) : NULL;
    TesseraFrame *frame = view ? tessera_frame_submit(view, &raw, &error) : NULL;
    tessera_world_release(world);
    tessera_scene_release(scene);
    TesseraPixels pixels = {0};
    assert_succeeds(frame && tessera_frame_pixels(frame, TESSERA_LAYER_COLOR, &pixels, &error),
                    &error);
    assert_int_equal(tessera_frame_info(frame)->discarded_samples, 0);
    return (Rendering){view,
                       frame,
                       {.width = pixels.width,
                        .height = pixels.height,
                        .channels = pixels.channels,
                        .values = pixels.values}};
}

static void rendering_release(Rendering *rendering) {
    tessera_frame_release(rendering->frame);
    tessera_view_release(rendering->view);
}

static void run_case(void **state) {
    char *text = *state;
    const char *path = scratch_write_text("case.pbrt", text);
    assert_true(strstr(text, "#= ") || strstr(text, "#! "));
    check_import(text, path, false);
    if (strstr(text, "#! warning ")) {
        check_import(text, path, true);
    }
    if (strstr(text, "#= ")) {
        Rendering rendering = render_scene(path);
        check_image(&rendering.image, text);
        rendering_release(&rendering);
    }
}

static void write_repeated(const char *name, const char *line, int count) {
    FILE *file = fopen(scratch_path(name), "w");
    assert_non_null(file);
    for (int i = 0; i < count; i++) {
        assert_true(fputs(line, file) >= 0);
    }
    assert_int_equal(fclose(file), 0);
}

/* A square of side 0.5, in 2 x 224 x 224 triangles. */
static void write_plate(const char *name) {
    const int cells = 224;
    const int row = cells + 1;
    FILE *file = fopen(scratch_path(name), "w");
    assert_non_null(file);
    (void)fputs("Shape \"trianglemesh\" \"point3 P\" [", file);
    for (int i = 0; i < row * row; i++) {
        const div_t at = div(i, row);
        (void)fprintf(file, "%f %f 0\n", 0.5 * at.rem / cells, 0.5 * at.quot / cells);
    }
    (void)fputs("] \"integer indices\" [", file);
    for (int i = 0; i < cells * cells; i++) {
        const int at = i + i / cells;
        (void)fprintf(file, "%d %d %d %d %d %d\n", at, at + 1, at + row, at + 1, at + row + 1,
                      at + row);
    }
    (void)fputs("]", file);
    assert_int_equal(fclose(file), 0);
}

/* Each black plate hides the sky in a quarter of its cell. */
static void a_million_instances_fit_in_a_gibibyte(void **state) {
    (void)state;
    write_plate("plate.pbrt");
    write_repeated("row.pbrt", "ObjectInstance \"plate\" Translate 1 0 0\n", 1000);
    write_repeated("rows.pbrt", "Include \"row.pbrt\" Translate -1000 1 0\n", 1000);
    const char *path = scratch_write_text(
        "million.pbrt",
        "Translate 0 0 5 Camera \"orthographic\" \"float screenwindow\" [-500 500 -500 500]\n"
        "Film \"rgb\" \"integer xresolution\" 8 \"integer yresolution\" 8 PixelFilter \"box\"\n"
        "Sampler \"sobol\" \"integer pixelsamples\" 512 WorldBegin LightSource \"infinite\"\n"
        "ObjectBegin \"plate\" Material \"diffuse\" \"rgb reflectance\" [0 0 0]\n"
        "Include \"plate.pbrt\" ObjectEnd "
        "Translate -500 -500 0 Include \"rows.pbrt\"\n");
    Rendering rendering = render_scene(path);
    const TesseraViewInfo *view = tessera_view_info(rendering.view);
    assert_int_equal(view->triangles, 1000000ULL * 100352);
    assert_true(view->scene_bytes < 1U << 30);
    assert_true(tessera_frame_info(rendering.frame)->peak_device_bytes < 1U << 30);
    assert_near(mean_of(&rendering.image, whole(&rendering.image)).g, 0.75, 0.01);
    rendering_release(&rendering);
}

static bool has_gpu(void) {
    TesseraDeviceInfo devices[2];
    return tessera_list_devices(devices, COUNT_OF(devices)) > 0 &&
           devices[0].kind == TESSERA_DEVICE_CUDA;
}

static bool read_every_case(Cases *cases, Error *error) {
    glob_t files;
    if (glob(FOLDER "/cases/*.cases", 0, NULL, &files) != 0 ||
        symlink(FOLDER "/assets", scratch_path("assets")) != 0) {
        return error_set(error, STATUS_SYSTEM, "cannot reach the files of " FOLDER);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < files.gl_pathc; i++) {
        ok = cases_read(files.gl_pathv[i], cases, error);
    }
    globfree(&files);
    return ok;
}

int main(int argc, char **argv) {
    const bool on_gpu = argc > 1 && strcmp(argv[1], "cuda") == 0;
    const TesseraContextDesc desc = {sizeof desc,
                                     .device = on_gpu ? TESSERA_DEVICE_CUDA : TESSERA_DEVICE_CPU};
    if (on_gpu && !has_gpu()) {
        puts("skipped: there is no CUDA device");
        return TEST_SKIPPED;
    }
    Cases cases = {0};
    Error error;
    struct CMUnitTest *tests = NULL;
    context = tessera_context_create(&desc, &error);
    if (!context || !read_every_case(&cases, &error) ||
        !(tests = memory_zeroed(cases.count + 1, sizeof *tests, &error))) {
        puts(error.message);
        cases_free(&cases);
        tessera_context_release(context);
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < cases.count; i++) {
        tests[i] = (struct CMUnitTest){cases.items[i].title, run_case,
                                       .initial_state = cases.items[i].text};
    }
    tests[cases.count] = (struct CMUnitTest)cmocka_unit_test(a_million_instances_fit_in_a_gibibyte);
    const int failures = _cmocka_run_group_tests("pbrt cases", tests, cases.count + 1, NULL, NULL);
    tessera_context_release(context);
    free(tests);
    cases_free(&cases);
    return failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
