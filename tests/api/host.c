#include "host.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHILD_SECONDS = 120, /* A child that hangs fails its test, and not the whole run. */
};

/* Its numbers come in every form, and the last directive earns a warning. */
static const char LAMP[] =
    "LookAt 0 1.5 -4.25  0 0.5 0  0 1 0\n"
    "Camera \"perspective\" \"float fov\" 4.55e1\n"
    "WorldBegin\n"
    "LightSource \"infinite\" \"rgb L\" [0.1 .2 3.00000000000000000000001e-1]\n"
    "Material \"coateddiffuse\" \"rgb reflectance\" [0.7 0.6 1.5e-3]\n"
    "Shape \"trianglemesh\" \"integer indices\" [0 1 2 0 2 3]\n"
    "    \"point3 P\" [-3 0 -3  -3 0 3  3 0 3  3 0 -3]\n"
    "Translate 0 0.7 0\n"
    "Shape \"sphere\" \"float radius\" 0.7\n"
    "Translate 1.5 1.5 -1\n"
    "AreaLightSource \"diffuse\" \"rgb L\" [20 18 15]\n"
    "Shape \"sphere\" \"float radius\" 0.3 \"float unheard_of\" 1\n";

static TesseraDeviceKind device = TESSERA_DEVICE_CPU;
static char scratch[] = "/tmp/tessera-api-XXXXXX";

void check_made(bool made, const TesseraError *error, const char *file, int line) {
    if (!made) {
        print_error("%s\n", error->message);
        _fail(file, line);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void scratch_remove(void) {
    if (nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0) {
        perror(scratch);
    }
}

bool host_succeeds_in_child(bool (*function)(void *), void *argument) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        _exit(!function(argument));
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool has_gpu(void *unused) {
    (void)unused;
    TesseraDeviceInfo devices[2]; /* The last place is always the CPU's. */
    return tessera_list_devices(devices, 2) == 2;
}

bool host_begin(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "cuda") == 0) {
        device = TESSERA_DEVICE_CUDA;
        if (!host_succeeds_in_child(has_gpu, NULL)) {
            return false;
        }
    }
    assert_true(mkdtemp(scratch) && chdir(scratch) == 0 && atexit(scratch_remove) == 0);
    host_write("lamp.pbrt", LAMP);
    return true;
}

TesseraDeviceKind host_device(void) {
    return device;
}

TesseraContext *host_context(TesseraError *error) {
    const TesseraContextDesc desc = {.size = sizeof desc, .device = device, .threads = 3};
    return tessera_context_create(&desc, error);
}

void host_write(const char *name, const char *text) {
    FILE *file = fopen(name, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

TesseraView *host_view(TesseraScene *scene, const TesseraViewDesc *desc, TesseraError *error) {
    const TesseraViewDesc small = {.size = sizeof small, .width = SIDE, .height = SIDE};
    const TesseraWorldDesc world_desc = {.size = sizeof world_desc,
                                         .movable = desc && desc->transforms};
    TesseraWorld *world = scene ? tessera_world_create(scene, &world_desc, error) : NULL;
    TesseraView *view = world ? tessera_view_create(world, desc ? desc : &small, error) : NULL;
    tessera_world_release(world);
    return view;
}

TesseraFrame *host_submit(TesseraView *view, uint32_t seed, TesseraError *error) {
    const TesseraFrameDesc desc = {.size = sizeof desc, .spp = 2, .seed = seed};
    return view ? tessera_frame_submit(view, &desc, error) : NULL;
}

uint64_t host_digest(TesseraFrame *frame, TesseraError *error) {
    TesseraPixels pixels;
    uint64_t digest = 0;
    if (frame && tessera_frame_pixels(frame, TESSERA_LAYER_COLOR, &pixels, error)) {
        const uint8_t *bytes = (const uint8_t *)pixels.values;
        const size_t count = sizeof(float) * pixels.width * pixels.height * pixels.channels;
        digest = 0xcbf29ce484222325U; /* FNV-1a. */
        for (size_t i = 0; i < count; i++) {
            digest = (digest ^ bytes[i]) * 0x100000001b3U;
        }
    }
    tessera_frame_release(frame);
    return digest;
}

uint64_t host_render(TesseraScene *scene, uint32_t seed, TesseraError *error) {
    TesseraView *view = host_view(scene, NULL, error);
    TesseraFrame *frame = host_submit(view, seed, error);
    tessera_view_release(view);
    return host_digest(frame, error);
}

uint64_t host_render_file(TesseraContext *context, const char *path, uint32_t seed,
                          TesseraError *error) {
    TesseraScene *scene = context ? tessera_scene_load(context, path, NULL, error) : NULL;
    const uint64_t digest = host_render(scene, seed, error);
    tessera_scene_release(scene);
    return digest;
}
