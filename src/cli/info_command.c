/* `info`: the devices, or what a scene holds. */
#include "cli/commands.h"

#include "base/json.h"
#include "cli/scene_info.h"
#include "client/messages.h"
#include "client/renderer.h"

enum {
    INFO_FORMAT = 1
};

typedef struct InfoOptions {
    bool json;
} InfoOptions;

/* As `--device` takes it. */
static json_t *device_id(const TesseraDeviceInfo *device) {
    return device->kind == TESSERA_DEVICE_CUDA ? json_sprintf("cuda:%d", device->index)
                                               : json_string("cpu");
}

static bool print_devices_json(const TesseraDeviceInfo *devices, int count, Error *error) {
    json_t *list = json_array();
    for (const TesseraDeviceInfo *device = devices; device < devices + count; device++) {
        json_list_add(&list,
                      json_pack("{s:o, s:o, s:i, s:I, s:s?}", "id", device_id(device), "name",
                                json_text(device->name), "processors", device->processors,
                                "memory_bytes", (json_int_t)device->memory_bytes, "driver",
                                device->kind == TESSERA_DEVICE_CUDA ? device->driver : NULL));
    }
    return json_print(stdout, json_pack("{s:i, s:o}", "format", INFO_FORMAT, "devices", list),
                      error);
}

static void print_device(const TesseraDeviceInfo *device) {
    const double gibibytes = (double)device->memory_bytes / 0x1p30;
    if (device->kind == TESSERA_DEVICE_CUDA) {
        printf("cuda:%-3d %s: %d multiprocessors, %.1f GiB, driver %s\n", device->index,
               device->name, device->processors, gibibytes, device->driver);
    } else {
        printf("cpu      %s: %d cores, %.1f GiB\n", device->name, device->processors, gibibytes);
    }
}

/* Starting a device is what tells why there is none. */
static void explain_missing_gpu(void) {
    const TesseraContextDesc desc = {sizeof desc, .device = TESSERA_DEVICE_CUDA, .threads = 1};
    Error why;
    TesseraContext *context = tessera_context_create(&desc, &why);
    if (!context || !tessera_context_device(context, &why)) {
        fprintf(stderr, "No GPU: %s\n", why.message);
    }
    tessera_context_release(context);
}

static bool list_devices(bool json, bool quiet, Error *error) {
    TesseraDeviceInfo devices[MAX_LISTED_GPUS + 1];
    const int count = tessera_list_devices(devices, COUNT_OF(devices));
    if (count == 1 && !quiet) {
        explain_missing_gpu();
    }
    if (json) {
        return print_devices_json(devices, count, error);
    }
    for (int i = 0; i < count; i++) {
        print_device(&devices[i]);
    }
    return true;
}

static bool describe_staged(const Renderer *renderer, const LoadedSequence *staged, bool json,
                            Error *error) {
    TesseraView *view = tessera_sequence_view(staged->sequence, 0, 0, error);
    if (!view) {
        return error_explain(error, &renderer->options);
    }
    const SceneFacts facts = {tessera_scene_info(staged->scene), tessera_view_info(view)};
    bool described = true;
    if (json) {
        described = json_print(stdout, scene_info_json(facts, INFO_FORMAT), error);
    } else {
        scene_info_print(facts);
    }
    tessera_view_release(view);
    return described;
}

static bool describe_scene(const char *path, bool json, Error *error) {
    /* The description lists the warnings. */
    const JobOptions options = {.context.device = TESSERA_DEVICE_CPU, .no_warnings = true};
    Renderer renderer;
    LoadedSequence staged = {0};
    const bool described = renderer_open(&renderer, &options, error) &&
                           renderer_load(&renderer, path, NULL, &staged, error) &&
                           describe_staged(&renderer, &staged, json, error);
    loaded_sequence_release(&staged);
    renderer_close(&renderer);
    return described;
}

static bool run(const CommandLine *line, Error *error) {
    InfoOptions options = {0};
    if (!command_line_apply(line, &options, error)) {
        return false;
    }
    return line->operand_count == 0 ? list_devices(options.json, line->quiet, error)
                                    : describe_scene(line->operands[0], options.json, error);
}

static const Option rows[] = {
    {"json", NULL, "Print JSON.", option_flag, .offset = offsetof(InfoOptions, json)},
};
static const OptionTable table = OPTION_TABLE("Output", rows);
static const OptionGroup groups[] = {{&table, 0}};

const Command info_command = {
    .name = "info",
    .operands = "[SCENE]",
    .max_operands = 1,
    .summary = "List the devices, or describe a scene.",
    .details = "For a scene: its counts, bounds, cameras, animations, variants, the memory that it "
               "needs, and the parts "
               "that tessera would ignore or replace. That needs no GPU.",
    .example = "tessera info scenes/cornell-box.pbrt --json",
    .groups = groups,
    .group_count = COUNT_OF(groups),
    .needs_no_workers = true,
    .run = run,
};
