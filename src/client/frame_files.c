#include "client/frame_files.h"

#include <string.h>

#include "base/output_file.h"
#include "base/path.h"
#include "image/image_file.h"

typedef struct FrameFile {
    char *path;
    TesseraLayer layer;
} FrameFile;

typedef struct FrameFileList {
    FrameFile items[JOB_MAX_IMAGES + TESSERA_LAYER_COUNT];
    int count;
} FrameFileList;

static size_t frame_count(const FrameFiles *files) {
    const TesseraSequenceInfo *info = tessera_sequence_info(files->sequence);
    return info->view_count * info->time_count;
}

bool frame_files_check_formats(const JobOptions *options, Error *error) {
    bool has_exr = false;
    for (int i = 0; i < options->images.count; i++) {
        const char *pattern = options->images.patterns[i];
        if (image_format_of(pattern) == IMAGE_FORMAT_UNKNOWN) {
            return image_file_probe(pattern, error);
        }
        has_exr |= image_format_of(pattern) == IMAGE_FORMAT_EXR;
    }
    return has_exr || !options->aov ||
           error_set(error, STATUS_BAD_INPUT, "--aov needs an EXR output; add %s",
                     options->many_scenes ? "exr to --format" : "-o FILE.exr");
}

/* Prints `text` up to its first placeholder, and that. Returns the rest. */
static const char *print_piece(FILE *stream, const char *text, size_t frame, size_t views) {
    const struct {
        const char *name;
        size_t value;
    } placeholders[] = {{"{view}", frame % views}, {"{time}", frame / views}, {"{frame}", frame}};
    for (; *text != '\0'; text++) {
        for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
            const size_t length = strlen(placeholders[i].name);
            if (strncmp(text, placeholders[i].name, length) == 0) {
                fprintf(stream, "%03zu", placeholders[i].value);
                return text + length;
            }
        }
        fputc(*text, stream);
    }
    return text;
}

char *frame_files_name(const FrameFiles *files, const char *pattern, size_t frame, Error *error) {
    char *name = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&name, &size);
    if (stream && files->folder) {
        fprintf(stream, "%s/", files->folder);
    }
    while (stream && *pattern != '\0') {
        pattern =
            print_piece(stream, pattern, frame, tessera_sequence_info(files->sequence)->view_count);
    }
    if (!stream || fclose(stream) != 0 || !name) {
        error_format(error, STATUS_SYSTEM, "out of memory");
        return NULL;
    }
    return name;
}

/* `image` is the frame's first, whose name has a suffix. */
static char *layer_name(const char *image, TesseraLayer layer, LayerFormat format, Error *error) {
    static const char *const suffixes[] = {"exr", "npy", "png"};
    return string_format(error, "%.*s_%s.%s", (int)(strrchr(image, '.') - image), image,
                         tessera_layer_name(layer), suffixes[format]);
}

/* Takes over the file's path, which is NULL if it could not be made. */
static bool list_add(FrameFileList *list, FrameFile file) {
    list->items[list->count++] = file;
    return file.path != NULL;
}

/* `list` needs freeing whatever the result. */
static bool list_files(const FrameFiles *files, size_t frame, FrameFileList *list, Error *error) {
    const JobOptions *options = files->options;
    list->count = 0;
    bool listed = true;
    for (int i = 0; listed && i < options->images.count; i++) {
        char *path = frame_files_name(files, options->images.patterns[i], frame, error);
        listed = list_add(list, (FrameFile){path, TESSERA_LAYER_COLOR});
    }
    for (TesseraLayer layer = 0; listed && list->count > 0 && layer < TESSERA_LAYER_COUNT;
         layer++) {
        if (options->layers & TESSERA_LAYER_BIT(layer)) {
            char *path = layer_name(list->items[0].path, layer, options->layer_format, error);
            listed = list_add(list, (FrameFile){path, layer});
        }
    }
    return listed;
}

static void list_free(FrameFileList *list) {
    for (int i = 0; i < list->count; i++) {
        free(list->items[i].path);
    }
}

static bool check_tells_frames_apart(const FrameFiles *files, const char *pattern, Error *error) {
    const TesseraSequenceInfo *info = tessera_sequence_info(files->sequence);
    const bool lacks_view = info->view_count > 1 && !strstr(pattern, "{view}");
    const bool lacks_time = info->time_count > 1 && !strstr(pattern, "{time}");
    if (strstr(pattern, "{frame}") || (!lacks_view && !lacks_time)) {
        return true;
    }
    return error_at(error, ((Place){pattern, 0}), "frames would share this name; put %s in it",
                    !lacks_time   ? "{view}"
                    : !lacks_view ? "{time}"
                                  : "{view} and {time}");
}

static bool guard_checkpoint(const FrameFiles *files, size_t frame, OutputGuard *guard,
                             Error *error) {
    const char *pattern = files->options->frame.checkpoint;
    if (!pattern) {
        return true;
    }
    char *path = frame_files_name(files, pattern, frame, error);
    const bool guarded = path && check_tells_frames_apart(files, pattern, error) &&
                         output_guard_add_output(guard, path, error);
    free(path);
    return guarded;
}

bool frame_files_guard(const FrameFiles *files, OutputGuard *guard, Error *error) {
    const ImageNames *images = &files->options->images;
    bool guarded = true;
    for (int i = 0; guarded && i < images->count; i++) {
        guarded = check_tells_frames_apart(files, images->patterns[i], error);
    }
    for (size_t frame = 0; guarded && frame < frame_count(files); frame++) {
        FrameFileList list;
        guarded = list_files(files, frame, &list, error);
        for (int i = 0; guarded && i < list.count; i++) {
            guarded = output_guard_add_output(guard, list.items[i].path, error);
        }
        list_free(&list);
        guarded = guarded && guard_checkpoint(files, frame, guard, error);
    }
    return guarded;
}

bool frame_files_probe(const FrameFiles *files, Error *error) {
    FrameFileList list;
    bool writable = list_files(files, 0, &list, error);
    for (int i = 0; writable && i < list.count; i++) {
        writable = output_file_probe(list.items[i].path, error);
    }
    list_free(&list);
    if (writable && files->options->frame.checkpoint) {
        char *path = frame_files_name(files, files->options->frame.checkpoint, 0, error);
        writable = path && output_file_probe(path, error);
        free(path);
    }
    return writable;
}

bool frame_files_write(const FrameFiles *files, size_t number, TesseraFrame *frame, Error *error) {
    FrameFileList list;
    bool written = list_files(files, number, &list, error);
    for (int i = 0; written && i < list.count; i++) {
        const FrameFile *file = &list.items[i];
        const TesseraSaveDesc desc = {
            sizeof desc,
            .layer = file->layer,
            .with_guides = files->options->aov && file->layer == TESSERA_LAYER_COLOR &&
                           image_format_of(file->path) == IMAGE_FORMAT_EXR,
            .quality = files->options->quality,
        };
        written = tessera_frame_save(frame, file->path, &desc, error);
    }
    list_free(&list);
    return written;
}

bool frame_files_write_poses(const FrameFiles *files, const char *path, const char *note,
                             Error *error) {
    const JobOptions *options = files->options;
    const bool has_depth = options->layers & TESSERA_LAYER_BIT(TESSERA_LAYER_DEPTH);
    const size_t count = frame_count(files);
    char **images = memory_zeroed(2 * count, sizeof *images, error);
    if (!images) {
        return false;
    }
    char **depths = images + count;
    bool named = true;
    for (size_t frame = 0; named && frame < count; frame++) {
        images[frame] = frame_files_name(files, options->images.patterns[0], frame, error);
        if (images[frame] && has_depth) {
            depths[frame] =
                layer_name(images[frame], TESSERA_LAYER_DEPTH, options->layer_format, error);
        }
        named = has_depth ? depths[frame] : images[frame];
    }
    const TesseraPosesDesc desc = {sizeof desc, options->poses_format, (const char *const *)images,
                                   has_depth ? (const char *const *)depths : NULL, note};
    const bool written = named && tessera_sequence_save_poses(files->sequence, path, &desc, error);
    for (size_t i = 0; i < 2 * count; i++) {
        free(images[i]);
    }
    free(images);
    return written;
}

bool job_inputs_guard(const JobOptions *options, OutputGuard *guard, Error *error) {
    return output_guard_add_input(guard, job_environment_file(options), error) &&
           output_guard_add_input(guard, options->sequence.poses_path, error);
}
