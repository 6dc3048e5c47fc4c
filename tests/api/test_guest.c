/* The library leaves its host as it found it, and works however the host is set up. */
#include <dirent.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"

static const char TRIANGLE_OBJ[] = "v 0 0 0\nv 1.5 0 1.25e-1\nv 0 0.75 0\nf 1 2 3\n";
static const char TRIANGLE_PLY[] =
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0\n1.5 0 1.25e-1\n0 0.75 0\n3 0 1 2\n";
static const char TRIANGLE_GLTF[] =
    "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0]}],"
    " \"nodes\": [{\"mesh\": 0, \"scale\": [1.5, 7.5e-1, 1]}],"
    " \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
    " \"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3,"
    " \"type\": \"VEC3\"}], \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],"
    " \"buffers\": [{\"byteLength\": 36, \"uri\": \"data:application/octet-stream;base64,"
    "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}";
static const char *const SCENES[] = {"lamp.pbrt", "flag.obj", "flag.ply", "flag.gltf"};
static const char *const OUTPUTS[] = {"a.png", "a.jpg", "a.exr", "a.pfm", "a.npy", "poses.json"};

enum {
    SCENE_COUNT = sizeof SCENES / sizeof *SCENES,
    OUTPUT_COUNT = sizeof OUTPUTS / sizeof *OUTPUTS,
};

/* Digests of what a tour of the library made. */
typedef struct Tour {
    uint64_t pictures[SCENE_COUNT + 1], files[OUTPUT_COUNT];
    TesseraError refusal;
} Tour;

static uint64_t file_digest(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    uint64_t digest = 0;
    for (int byte; (byte = fgetc(file)) != EOF;) {
        digest = digest * 1000003 + (uint64_t)byte;
    }
    assert_int_equal(fclose(file), 0);
    return digest;
}

/* Writes every format, and reads the two that hold numbers as text back in. */
static void tour_outputs(TesseraContext *context, TesseraScene *scene, Tour *tour) {
    TesseraError error;
    TesseraViewDesc small = {.size = sizeof small, .width = 2 * SIDE, .height = SIDE};
    TesseraSequenceDesc desc = {
        .size = sizeof desc, .view = &small, .views = TESSERA_VIEWS_ORBIT, .view_count = 1};
    TesseraSequence *sequence = tessera_sequence_create(scene, &desc, &error);
    assert_made(sequence, &error);
    TesseraView *view = tessera_sequence_view(sequence, 0, 0, &error);
    TesseraFrame *frame = host_submit(view, 0, &error);
    assert_made(frame, &error);
    const TesseraPosesDesc poses = {.size = sizeof poses, .image_paths = OUTPUTS};
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        assert_made(i == OUTPUT_COUNT - 1
                        ? tessera_sequence_save_poses(sequence, OUTPUTS[i], &poses, &error)
                        : tessera_frame_save(frame, OUTPUTS[i], NULL, &error),
                    &error);
        tour->files[i] = file_digest(OUTPUTS[i]);
    }
    tessera_frame_release(frame);
    tessera_view_release(view);
    tessera_sequence_release(sequence);

    small.environment = tessera_environment_load(context, "a.pfm", &error);
    assert_made(small.environment, &error);
    desc = (TesseraSequenceDesc){.size = sizeof desc,
                                 .view = &small,
                                 .views = TESSERA_VIEWS_POSES,
                                 .poses_path = "poses.json"};
    sequence = tessera_sequence_create(scene, &desc, &error);
    view = sequence ? tessera_sequence_view(sequence, 0, 0, &error) : NULL;
    tour->pictures[SCENE_COUNT] = host_digest(host_submit(view, 0, &error), &error);
    assert_made(tour->pictures[SCENE_COUNT], &error);
    tessera_view_release(view);
    tessera_sequence_release(sequence);
    tessera_environment_release(small.environment);
}

static Tour take_tour(void) {
    Tour tour = {0};
    TesseraError error;
    TesseraContext *context = host_context(&error);
    for (int i = 0; i < SCENE_COUNT; i++) {
        tour.pictures[i] = host_render_file(context, SCENES[i], 0, &error);
        assert_made(tour.pictures[i], &error);
    }
    assert_null(tessera_scene_load(context, "absent.glb", NULL, NULL));
    assert_null(tessera_scene_load(context, "broken.fbx", NULL, NULL));
    assert_null(tessera_environment_load(context, "broken.exr", NULL));

    TesseraScene *scene = tessera_scene_load(context, "lamp.pbrt", NULL, &error);
    assert_made(scene, &error);
    assert_int_equal(tessera_scene_info(scene)->warning_count, 1);
    tour_outputs(context, scene, &tour);
    tessera_scene_release(scene);

    scene = tessera_scene_create(context, &error);
    const TesseraMaterialDesc material = {.size = sizeof material, .metallic = 1.5f};
    assert_int_equal(tessera_scene_add_material(scene, &material, &tour.refusal), 0);
    tessera_scene_release(scene);
    tessera_context_release(context);
    return tour;
}

static bool renders_lamp(void *unused) {
    (void)unused;
    TesseraContext *context = host_context(NULL);
    const bool rendered = host_render_file(context, "lamp.pbrt", 0, NULL) != 0;
    tessera_context_release(context);
    return rendered;
}

static bool renders_parents_scene(void *scene) {
    TesseraContext *context = host_context(NULL);
    return context && host_render(tessera_scene_share(scene, context, NULL), 0, NULL) != 0;
}

/* It comes first, while this process has not touched the GPU. */
static void a_forked_child_renders_while_its_parent_has_a_context(void **state) {
    (void)state;
    TesseraError error;
    const TesseraContextDesc desc = {.size = sizeof desc, .device = TESSERA_DEVICE_CPU};
    TesseraContext *context = tessera_context_create(&desc, &error);
    TesseraScene *scene = context ? tessera_scene_load(context, "lamp.pbrt", NULL, &error) : NULL;
    const uint64_t before = host_render(scene, 0, &error);
    assert_made(before, &error);
    assert_true(host_succeeds_in_child(renders_lamp, NULL));
    assert_true(host_succeeds_in_child(renders_parents_scene, scene));
    assert_int_equal(host_render(scene, 0, &error), before);
    tessera_scene_release(scene);
    tessera_context_release(context);
}

typedef struct ProcessSettings {
    void (*handlers[NSIG])(int);
    bool blocked[NSIG];
    char environment[1 << 16], locale[256], folder[256];
    locale_t thread_locale;
    int rounding;
    mode_t file_mask;
} ProcessSettings;

static void settings_read(ProcessSettings *settings) {
    memset(settings, 0, sizeof *settings);
    sigset_t blocked;
    assert_int_equal(pthread_sigmask(SIG_SETMASK, NULL, &blocked), 0);
    for (int number = 1; number < SIGSYS + 1; number++) {
        struct sigaction action;
        assert_int_equal(sigaction(number, NULL, &action), 0);
        settings->handlers[number] = action.sa_handler;
        settings->blocked[number] = sigismember(&blocked, number);
    }
    for (char **entry = environ; *entry; entry++) {
        const size_t used = strlen(settings->environment);
        (void)snprintf(settings->environment + used, sizeof settings->environment - used, "%s\n",
                       *entry);
    }
    (void)snprintf(settings->locale, sizeof settings->locale, "%s", setlocale(LC_ALL, NULL));
    assert_non_null(getcwd(settings->folder, sizeof settings->folder));
    settings->thread_locale = uselocale(NULL);
    settings->rounding = fegetround();
    settings->file_mask = umask(0);
    umask(settings->file_mask);
}

/* It comes before any other tour, since a change might be made only once. */
static void it_changes_no_setting_of_the_process(void **state) {
    (void)state;
    static ProcessSettings before, after;
    settings_read(&before);
    (void)take_tour();
    settings_read(&after);
    assert_string_equal(after.environment, before.environment);
    assert_memory_equal(&after, &before, sizeof before);
}

static void it_prints_nothing(void **state) {
    (void)state;
    assert_int_equal(fflush(NULL), 0);
    const int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    const int capture = open("printed.txt", O_WRONLY | O_CREAT, 0600);
    assert_true(dup2(capture, STDOUT_FILENO) >= 0 && dup2(capture, STDERR_FILENO) >= 0);
    (void)take_tour();
    TesseraContext *automatic = tessera_context_create(NULL, NULL); /* It may explain its choice. */
    const bool started = automatic && tessera_context_device(automatic, NULL);
    tessera_context_release(automatic);
    assert_int_equal(fflush(NULL), 0);
    assert_true(dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0);
    assert_true(started);
    assert_int_equal(lseek(capture, 0, SEEK_END), 0);
    assert_int_equal(close(capture) | close(out) | close(err), 0);
}

static void a_german_locale_changes_no_picture_file_or_message(void **state) {
    (void)state;
    const Tour plain = take_tour();
    assert_non_null(setlocale(LC_ALL, "de_DE"));
    assert_string_equal(localeconv()->decimal_point, ",");
    const Tour german = take_tour();
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_non_null(setlocale(LC_ALL, "C"));
    assert_memory_equal(german.pictures, plain.pictures, sizeof plain.pictures);
    assert_memory_equal(german.files, plain.files, sizeof plain.files);
    assert_non_null(strstr(german.refusal.message, "1.5"));
}

static int count_entries(const char *path) {
    DIR *folder = opendir(path);
    assert_non_null(folder);
    int count = 0;
    while (readdir(folder)) {
        count++;
    }
    assert_int_equal(closedir(folder), 0);
    return count;
}

/* Earlier tours have started whatever a driver keeps for good. */
static void it_leaves_no_thread_or_open_file_behind(void **state) {
    (void)state;
    const int threads = count_entries("/proc/self/task");
    const int files = count_entries("/proc/self/fd");
    (void)take_tour();
    /* The kernel lists a thread for a moment after it has been joined. */
    for (int tries = 0; tries < 500 && count_entries("/proc/self/task") > threads; tries++) {
        usleep(10000);
    }
    assert_in_range(count_entries("/proc/self/task"), 0, threads);
    assert_int_equal(count_entries("/proc/self/fd"), files);
}

int main(int argc, char **argv) {
    if (!host_begin(argc, argv)) {
        return HOST_SKIPPED;
    }
    host_write("flag.obj", TRIANGLE_OBJ);
    host_write("flag.ply", TRIANGLE_PLY);
    host_write("flag.gltf", TRIANGLE_GLTF);
    host_write("broken.fbx", "; FBX 7.4.0 project file\nObjects: {\n");
    host_write("broken.exr", "v/1\x01\x02 and nothing more");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forked_child_renders_while_its_parent_has_a_context),
        cmocka_unit_test(it_changes_no_setting_of_the_process),
        cmocka_unit_test(it_prints_nothing),
        cmocka_unit_test(a_german_locale_changes_no_picture_file_or_message),
        cmocka_unit_test(it_leaves_no_thread_or_open_file_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
