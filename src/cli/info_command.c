/* `info`: the devices, or what a scene holds. */
#include "cli/commands.h"

#include "base/json.h"
#include "cli/scene_info.h"

enum {
    INFO_FORMAT = 1
};

typedef struct InfoOptions {
    bool json;
} InfoOptions;

/* As `--device` takes it. */
static json_t *device_id(const DeviceInfo *device) {
    return device->kind == DEVICE_CUDA ? json_sprintf("cuda:%d", device->index)
                                       : json_string("cpu");
}

static bool print_devices_json(const DeviceInfo *devices, int count, Error *error) {
    json_t *list = json_array();
    for (const DeviceInfo *device = devices; device < devices + count; device++) {
        json_list_add(&list,
                      json_pack("{s:o, s:o, s:i, s:I, s:s?}", "id", device_id(device), "name",
                                json_text(device->name), "processors", device->processors,
                                "memory_bytes", (json_int_t)device->memory_bytes, "driver",
                                device->kind == DEVICE_CUDA ? device->driver : NULL));
    }
    return json_print(stdout, json_pack("{s:i, s:o}", "format", INFO_FORMAT, "devices", list),
                      error);
}

static void print_device(const DeviceInfo *device) {
    const double gibibytes = (double)device->memory_bytes / 0x1p30;
    if (device->kind == DEVICE_CUDA) {
        printf("cuda:%-3d %s: %d multiprocessors, %.1f GiB, driver %s\n", device->index,
               device->name, device->processors, gibibytes, device->driver);
    } else {
        printf("cpu      %s: %d cores, %.1f GiB\n", device->name, device->processors, gibibytes);
    }
}

/* Starting a device is what tells why there is none. */
static void explain_missing_gpu(void) {
    Error why, unused;
    DeviceInfo device;
    Backend *backend = backend_open((DeviceChoice){DEVICE_CUDA, 0}, &(Schedule){0}, false, &why);
    if (!backend || !backend_wait(backend, &device, &unused, &why)) {
        fprintf(stderr, "No GPU: %s\n", why.message);
    }
    backend_close(backend);
}

static bool list_devices(bool json, bool quiet, Error *error) {
    DeviceInfo devices[MAX_LISTED_DEVICES];
    const int count = backend_list_devices(devices, MAX_LISTED_DEVICES);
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

static bool describe_scene(const char *path, bool json, Error *error) {
    LoadedScene loaded;
    bool described = loaded_scene_read(&loaded, path, &(RenderOptions){0}, error);
    if (described && json) {
        described = json_print(stdout, scene_info_json(&loaded, INFO_FORMAT), error);
    } else if (described) {
        scene_info_print(&loaded);
    }
    loaded_scene_free(&loaded);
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
    .details = "For a scene: its counts, bounds, cameras, the memory that it needs, and the parts "
               "that tessera would ignore or replace. That needs no GPU.",
    .example = "tessera info scenes/cornell-box.pbrt --json",
    .groups = groups,
    .group_count = COUNT_OF(groups),
    .run = run,
};
