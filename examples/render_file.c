/* Renders a scene or a model to a picture, on a GPU if there is one.
 *
 *     cc render_file.c $(pkg-config --cflags --libs tessera) -o render_file
 *     ./render_file model.glb model.png
 */
#include <stdio.h>

#include <tessera/tessera.h>

static void print_message(void *user, const TesseraMessage *message) {
    (void)user;
    fprintf(stderr, "%s%s%s\n", message->place, *message->place ? ": " : "", message->text);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: render_file SCENE OUT.png\n", stderr);
        return TESSERA_BAD_INPUT;
    }
    TesseraError error = {0};
    const TesseraContextDesc desc = {.size = sizeof desc, .log = print_message};

    /* A NULL descriptor takes every default. */
    TesseraContext *context = tessera_context_create(&desc, &error);
    TesseraScene *scene = context ? tessera_scene_load(context, argv[1], NULL, &error) : NULL;
    TesseraWorld *world = scene ? tessera_world_create(scene, NULL, &error) : NULL;
    TesseraView *view = world ? tessera_view_create(world, NULL, &error) : NULL;
    TesseraFrame *frame = view ? tessera_frame_submit(view, NULL, &error) : NULL;
    const bool saved = frame && tessera_frame_save(frame, argv[2], NULL, &error);
    if (!saved) {
        fprintf(stderr, "%s\n", error.message);
    }

    tessera_frame_release(frame);
    tessera_view_release(view);
    tessera_world_release(world);
    tessera_scene_release(scene);
    tessera_context_release(context);
    return saved ? 0 : (int)error.status;
}
