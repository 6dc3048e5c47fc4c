/* Builds a scene from arrays, and renders an orbit round it with several frames in flight.
 *
 *     cc render_orbit.c $(pkg-config --cflags --libs tessera) -o render_orbit
 *     ./render_orbit out        # Writes out/000.png to out/007.png.
 */
#include <stdio.h>

#include <tessera/tessera.h>

enum {
    VIEWS = 8,
    IN_FLIGHT = 4,
    SIDE = 192,
};

/* A gold, a red and a glass octahedron in a row. */
static bool add_gems(TesseraScene *scene, TesseraError *error) {
    static const float POSITIONS[] = {1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1};
    static const uint32_t INDICES[] = {0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4,
                                       2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5};
    static const TesseraMaterialDesc MATERIALS[] = {
        {sizeof *MATERIALS, "gold", {1.0f, 0.77f, 0.34f}, .metallic = 1, .roughness = 0.3f},
        {sizeof *MATERIALS, "red", {0.7f, 0.05f, 0.05f}, .roughness = 0.4f},
        {sizeof *MATERIALS, "glass", {1, 1, 1}, .transmission = 1},
    };
    for (int i = 0; i < 3; i++) {
        const TesseraMeshDesc mesh = {
            .size = sizeof mesh,
            .vertex_count = 6,
            .triangle_count = 8,
            .positions = POSITIONS,
            .indices = INDICES,
            .material = tessera_scene_add_material(scene, &MATERIALS[i], error),
        };
        const float transform[] = {1, 0, 0, 2.2f * (float)i, 0, 1.5f, 0, 0, 0, 0, 1, 0};
        const TesseraInstanceDesc instance = {
            .size = sizeof instance,
            .name = MATERIALS[i].name,
            .mesh = mesh.material ? tessera_scene_add_mesh(scene, &mesh, error) : 0,
            .transform = transform,
        };
        if (!instance.mesh || !tessera_scene_add_instance(scene, &instance, error)) {
            return false;
        }
    }
    return true;
}

static TesseraSequence *make_orbit(TesseraContext *context, TesseraError *error) {
    const TesseraWorldDesc world = {.size = sizeof world, .floor = TESSERA_FLOOR_GROUND};
    const TesseraViewDesc view = {.size = sizeof view, .width = SIDE, .height = SIDE};
    const TesseraSequenceDesc desc = {.size = sizeof desc,
                                      .world = &world,
                                      .view = &view,
                                      .views = TESSERA_VIEWS_ORBIT,
                                      .view_count = VIEWS};
    TesseraScene *scene = tessera_scene_create(context, error);
    TesseraSequence *orbit =
        scene && add_gems(scene, error) ? tessera_sequence_create(scene, &desc, error) : NULL;
    tessera_scene_release(scene); /* The sequence keeps what it needs. */
    return orbit;
}

static TesseraFrame *submit(TesseraSequence *orbit, size_t index, TesseraError *error) {
    const TesseraFrameDesc desc = {.size = sizeof desc, .spp = 16};
    TesseraView *view = tessera_sequence_view(orbit, index, 0, error);
    TesseraFrame *frame = view ? tessera_frame_submit(view, &desc, error) : NULL;
    tessera_view_release(view);
    return frame;
}

/* While one frame is written, the device works on the next ones. */
static bool render(TesseraSequence *orbit, const char *folder, TesseraError *error) {
    TesseraFrame *frames[VIEWS] = {0};
    size_t submitted = 0;
    bool ok = true;
    for (size_t i = 0; i < VIEWS; i++) {
        for (; ok && submitted < VIEWS && submitted < i + IN_FLIGHT; submitted++) {
            frames[submitted] = submit(orbit, submitted, error);
            ok = frames[submitted] != NULL;
        }
        char path[FILENAME_MAX];
        snprintf(path, sizeof path, "%s/%03zu.png", folder, i);
        ok = ok && tessera_frame_save(frames[i], path, NULL, error);
        tessera_frame_release(frames[i]);
    }
    return ok;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: render_orbit FOLDER\n", stderr);
        return TESSERA_BAD_INPUT;
    }
    TesseraError error = {0};
    TesseraContext *context = tessera_context_create(NULL, &error);
    TesseraSequence *orbit = context ? make_orbit(context, &error) : NULL;
    const bool rendered = orbit && render(orbit, argv[1], &error);
    if (!rendered) {
        fprintf(stderr, "%s\n", error.message);
    }
    tessera_sequence_release(orbit);
    tessera_context_release(context);
    return rendered ? 0 : (int)error.status;
}
