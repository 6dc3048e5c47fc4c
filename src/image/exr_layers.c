#include "image/exr_layers.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"

enum {
    MAX_CHANNELS = 4096 /* In all parts together. */
};

/* ---- Headers --------------------------------------------------------------------------------- */

static int64_t read_bytes(exr_const_context_t context, void *user, void *buffer, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    const ExrFile *file = user;
    if (offset >= file->size) {
        return 0;
    }
    const uint64_t count = MIN(size, file->size - offset);
    memcpy(buffer, file->bytes + offset, count);
    return (int64_t)count;
}

static int64_t query_size(exr_const_context_t context, void *user) {
    (void)context;
    return (int64_t)((const ExrFile *)user)->size;
}

void exr_ignore_message(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context, (void)code, (void)message;
}

bool exr_check(exr_result_t result, Error *error) {
    return result == EXR_ERR_SUCCESS ||
           error_set(error, result == EXR_ERR_OUT_OF_MEMORY ? STATUS_SYSTEM : STATUS_BAD_INPUT,
                     "the EXR data is damaged or cut short (%s)",
                     exr_get_default_error_message(result));
}

bool exr_file_open(ExrFile *file, Error *error) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = exr_ignore_message;
    setup.user_data = file;
    setup.read_fn = read_bytes;
    setup.size_fn = query_size;
    setup.max_tile_width = setup.max_tile_height = IMAGE_MAX_SIDE;
    if (!exr_check(exr_start_read(&file->context, "memory", &setup), error) ||
        !exr_check(exr_get_count(file->context, &file->part_count), error)) {
        return false;
    }
    int channels = 0;
    for (int part = 0; part < file->part_count && channels <= MAX_CHANNELS; ++part) {
        channels += exr_part_channels(file, part)->num_channels;
    }
    return channels <= MAX_CHANNELS ||
           error_set(error, STATUS_BAD_INPUT, "has more than the limit of %d channels",
                     MAX_CHANNELS);
}

void exr_file_close(ExrFile *file) {
    (void)exr_finish(&file->context); /* What was only read cannot be lost. */
}

const char *exr_part_name(const ExrFile *file, int part) {
    const char *name = NULL;
    return exr_get_name(file->context, part, &name) == EXR_ERR_SUCCESS && name ? name : "";
}

const exr_attr_chlist_t *exr_part_channels(const ExrFile *file, int part) {
    static const exr_attr_chlist_t none;
    const exr_attr_chlist_t *list = NULL;
    return exr_get_channels(file->context, part, &list) == EXR_ERR_SUCCESS && list ? list : &none;
}

/* ---- Layers ---------------------------------------------------------------------------------- */

typedef ARRAY(ExrLayer) ExrLayers;

/* The channels of a list that share the prefix of `first`. */
typedef struct ChannelGroup {
    const exr_attr_chlist_t *list;
    ExrSource first;
} ChannelGroup;

/* With its dot. */
static size_t prefix_length(ExrSource channel) {
    const char *dot = strrchr(channel->name.str, '.');
    return dot ? (size_t)(dot + 1 - channel->name.str) : 0;
}

/* The next of the group's channels after `channel`, or its first if that is NULL. */
static ExrSource group_next(ChannelGroup group, ExrSource channel) {
    const size_t length = prefix_length(group.first);
    const ExrSource end = group.list->entries + group.list->num_channels;
    for (channel = channel ? channel + 1 : group.list->entries; channel < end; ++channel) {
        if (prefix_length(channel) == length &&
            strncmp(channel->name.str, group.first->name.str, length) == 0) {
            return channel;
        }
    }
    return NULL;
}

static ExrSource group_find(ChannelGroup group, const char *name, const char *long_name) {
    for (ExrSource channel = group.first; channel; channel = group_next(group, channel)) {
        const char *last = channel->name.str + prefix_length(channel);
        if (strcasecmp(last, name) == 0 || strcasecmp(last, long_name) == 0) {
            return channel;
        }
    }
    return NULL;
}

/* One channel is a picture only if no other beside it, but for alpha or depth, could be colour. */
static ExrModel choose_one_channel(ChannelGroup group, ExrSource sources[4]) {
    const ExrSource luminance = group_find(group, "Y", "luminance");
    const ExrSource depth = luminance ? group_find(group, "Z", "depth") : NULL;
    sources[0] = sources[1] = sources[2] = NULL;
    for (ExrSource channel = group.first; channel; channel = group_next(group, channel)) {
        if (channel == sources[3] || channel == depth) {
            continue;
        }
        if (sources[0]) {
            return EXR_MODEL_NONE;
        }
        sources[0] = channel;
    }
    if (!sources[0]) {
        sources[0] = sources[3];
        sources[3] = NULL;
    }
    return luminance ? EXR_MODEL_LUMINANCE : EXR_MODEL_LONE;
}

static ExrModel choose_channels(ChannelGroup group, ExrSource sources[4]) {
    static const struct {
        ExrModel model;
        const char *names[3][2];
    } models[] = {{EXR_MODEL_RGB, {{"R", "red"}, {"G", "green"}, {"B", "blue"}}},
                  {EXR_MODEL_CHROMA, {{"RY", "RY"}, {"Y", "Y"}, {"BY", "BY"}}},
                  {EXR_MODEL_XYZ, {{"X", "X"}, {"Y", "Y"}, {"Z", "Z"}}}};
    sources[3] = group_find(group, "A", "alpha");
    for (size_t i = 0; i < COUNT_OF(models); ++i) {
        for (int k = 0; k < 3; ++k) {
            sources[k] = group_find(group, models[i].names[k][0], models[i].names[k][1]);
        }
        if (sources[0] && sources[1] && sources[2]) {
            return models[i].model;
        }
    }
    return choose_one_channel(group, sources);
}

static bool list_layers(const ExrFile *file, ExrLayers *layers, Error *error) {
    for (int part = 0; part < file->part_count; ++part) {
        const exr_attr_chlist_t *list = exr_part_channels(file, part);
        for (int i = 0; i < list->num_channels; ++i) {
            const ChannelGroup group = {list, &list->entries[i]};
            if (group_next(group, NULL) != group.first) {
                continue;
            }
            const int length = (int)prefix_length(group.first);
            ExrLayer layer = {.part = part, .has_prefix = length > 0};
            layer.model = choose_channels(group, layer.sources);
            (void)snprintf(layer.name, sizeof layer.name, "%.*s", length - 1,
                           layer.has_prefix ? group.first->name.str : exr_part_name(file, part));
            if (!array_push(layers, layer, error)) {
                return false;
            }
        }
    }
    return true;
}

/* How surely a layer is the picture. */
typedef enum Claim {
    CLAIM_NONE,
    CLAIM_ONLY_LAYER,
    CLAIM_COLOUR,
    CLAIM_BEAUTY,
    CLAIM_BARE_LUMINANCE, /* From here on, the first of equals wins, as in every viewer. */
    CLAIM_BARE_COLOUR,
} Claim;

static Claim claim_of(const ExrLayer *layer, size_t rivals) {
    if (layer->model == EXR_MODEL_RGB || layer->model == EXR_MODEL_CHROMA) {
        const char *dot = strrchr(layer->name, '.');
        const char *last = dot ? dot + 1 : layer->name;
        const bool is_beauty = strcasecmp(last, "Combined") == 0 ||
                               strcasecmp(last, "beauty") == 0 || strcasecmp(last, "rgba") == 0;
        return !layer->has_prefix ? CLAIM_BARE_COLOUR : is_beauty ? CLAIM_BEAUTY : CLAIM_COLOUR;
    }
    if (layer->model == EXR_MODEL_LUMINANCE && !layer->has_prefix && !layer->name[0]) {
        return CLAIM_BARE_LUMINANCE;
    }
    return layer->model != EXR_MODEL_NONE && rivals == 0 ? CLAIM_ONLY_LAYER : CLAIM_NONE;
}

/* Among the layers of `part`, or of all parts if that is negative. */
static const ExrLayer *find_picture(const ExrLayers *layers, int part) {
    size_t count = 0;
    for (size_t i = 0; i < layers->count; ++i) {
        count += part < 0 || layers->items[i].part == part;
    }
    const ExrLayer *picture = NULL;
    Claim best = CLAIM_NONE;
    for (size_t i = 0; i < layers->count; ++i) {
        const ExrLayer *layer = &layers->items[i];
        const Claim claim =
            part < 0 || layer->part == part ? claim_of(layer, count - 1) : CLAIM_NONE;
        if (claim > best) {
            best = claim;
            picture = layer;
        } else if (claim == best && best < CLAIM_BARE_LUMINANCE) {
            picture = NULL;
        }
    }
    return picture;
}

/* Whether `name` is `own`, alone or after the part's name and a dot. */
static bool is_named(const char *name, const char *part, const char *own) {
    const size_t length = strlen(part);
    return strcmp(name, own) == 0 || (strncmp(name, part, length) == 0 && name[length] == '.' &&
                                      strcmp(name + length + 1, own) == 0);
}

static bool find_named(const ExrFile *file, const ExrLayers *layers, const char *name,
                       ExrLayer *found) {
    for (size_t i = 0; i < layers->count; ++i) {
        const ExrLayer *layer = &layers->items[i];
        if (is_named(name, exr_part_name(file, layer->part), layer->name)) {
            *found = *layer;
            return true;
        }
    }
    for (int part = 0; part < file->part_count; ++part) {
        const char *part_name = exr_part_name(file, part);
        const ExrLayer *picture = strcmp(name, part_name) == 0 ? find_picture(layers, part) : NULL;
        if (picture) {
            *found = *picture;
            return true;
        }
        const exr_attr_chlist_t *list = exr_part_channels(file, part);
        for (int i = 0; i < list->num_channels; ++i) {
            if (is_named(name, part_name, list->entries[i].name.str)) {
                *found = (ExrLayer){part, EXR_MODEL_LONE, .sources = {&list->entries[i]}};
                (void)snprintf(found->name, sizeof found->name, "%s", name);
                return true;
            }
        }
    }
    return false;
}

/* Ends the error's message with the file's channels. */
static bool refuse_choice(const ExrFile *file, Error *error) {
    const char *separator = "; its channels are ";
    for (int part = 0; part < file->part_count; ++part) {
        const exr_attr_chlist_t *list = exr_part_channels(file, part);
        const char *part_name = file->part_count > 1 ? exr_part_name(file, part) : "";
        for (int i = 0; i < list->num_channels; ++i) {
            const size_t length = strlen(error->message);
            const bool is_full = length > sizeof error->message / 2;
            (void)snprintf(error->message + length, sizeof error->message - length,
                           is_full ? "%s..." : "%s%.64s%s%.128s", separator, part_name,
                           part_name[0] ? "." : "", list->entries[i].name.str);
            if (is_full) {
                return false;
            }
            separator = ", ";
        }
    }
    return false;
}

bool exr_choose_layer(const ExrFile *file, const char *name, ExrLayer *layer, int *count,
                      Error *error) {
    ExrLayers layers = {0};
    if (!list_layers(file, &layers, error)) {
        array_free(&layers);
        return false;
    }
    *count = (int)layers.count;
    const ExrLayer *picture = name ? NULL : find_picture(&layers, -1);
    *layer = picture ? *picture : (ExrLayer){0};
    const bool found = name && find_named(file, &layers, name, layer);
    array_free(&layers);
    if (layer->model != EXR_MODEL_NONE) {
        return true;
    }
    if (!name) {
        (void)error_in_field(error, "layer",
                             "has no R, G and B, or other layer that is plainly its picture");
    } else if (found) {
        (void)error_in_field(error, "layer", "the layer '%s' is no picture, so name one channel",
                             name);
    } else {
        (void)error_in_field(error, "layer", "has no layer named '%s'", name);
    }
    return refuse_choice(file, error);
}
