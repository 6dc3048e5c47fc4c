/* Animations: their channels, each with a copy of its sampler's keys. */
#include "scene/animation.h"

#include <ctype.h>

#include "import/gltf/geometry.h"

/* `count` if it is none of them. */
static size_t word_index(const char *word, const char *const *words, size_t count) {
    size_t index = 0;
    while (index < count && strcmp(word, words[index]) != 0) {
        index++;
    }
    return index;
}

static float *floats_read(const Accessor *accessor, size_t count) {
    float *values =
        item_spend(accessor->item, count * accessor->width * sizeof *values)
            ? reader_allocate(accessor->item.reader, count, accessor->width * sizeof *values)
            : NULL;
    if (values) {
        accessor_read(accessor, (ElementRange){0, count}, accessor->width, values);
    }
    return values;
}

static void keys_read(Item sampler, AnimationChannel *channel) {
    static const char *const INTERPOLATIONS[] = {"STEP", "LINEAR", "CUBICSPLINE"};
    channel->interpolation = (Interpolation)word_index(
        item_text(sampler, "interpolation", "LINEAR"), INTERPOLATIONS, COUNT_OF(INTERPOLATIONS));
    if (channel->interpolation > INTERPOLATION_CUBIC) {
        item_report(sampler, "\"interpolation\" must be STEP, LINEAR or CUBICSPLINE");
    }
    const int width = channel->property == ANIMATED_WEIGHTS ? 1 : (int)channel->width;
    Accessor input;
    Accessor output;
    if (!accessor_open(sampler, "input", 1, 1, &input) ||
        !accessor_open(sampler, "output", width, width, &output)) {
        return;
    }
    channel->key_count = input.dense.count;
    const size_t key_size =
        channel->width / width * (channel->interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    if (output.dense.count / key_size < channel->key_count) {
        item_report(sampler, "a sampler has too few values for its %zu keys", channel->key_count);
        return;
    }
    channel->times = floats_read(&input, channel->key_count);
    channel->values = floats_read(&output, channel->key_count * key_size);
    for (size_t i = 0; channel->times && i < channel->key_count; i++) {
        if (!isfinite(channel->times[i])) {
            item_report(sampler, "the time of a key is not finite");
        }
    }
}

/* Returns how many numbers the property has: 0 if it shows in no picture. */
static size_t property_prepare(Item node, AnimatedProperty property) {
    if (property == ANIMATED_WEIGHTS) {
        node.reader->nodes[node.index].has_animated_weights = true;
        return node_weights_read(node) ? node_in_rig(node)->weight_count : 0;
    }
    RigNode *rigged = node_in_rig(node);
    if (rigged->has_matrix) { /* The specification forbids this, and exporters do it. */
        rigged->parts = transform_parts_from_matrix(&rigged->matrix);
        rigged->has_matrix = false;
    }
    return property == ANIMATED_ROTATION ? 4 : 3;
}

static const char *const PATHS[] = {"translation", "rotation", "scale", "weights"};

/* Its width is 0 if it shows in no picture. */
static AnimationChannel channel_aim(Item node, const char *path) {
    const size_t property = word_index(path, PATHS, COUNT_OF(PATHS));
    if (!node.json ||
        property == COUNT_OF(PATHS)) { /* An extension's, which has had its warning. */
        return (AnimationChannel){0};
    }
    return (AnimationChannel){.node = node.reader->nodes[node.index].rig_node,
                              .property = (AnimatedProperty)property,
                              .width = property_prepare(node, (AnimatedProperty)property)};
}

/* What follows `start` and an index in a JSON pointer, or NULL if it starts otherwise. */
static const char *pointer_index(const char *pointer, const char *start, size_t *index) {
    const size_t length = strlen(start);
    char *end = NULL;
    if (strncmp(pointer, start, length) == 0 && isdigit((uint8_t)pointer[length])) {
        *index = strtoull(pointer + length, &end, 10);
    }
    return end;
}

/* KHR_animation_pointer can name any property in the file. */
static AnimationChannel channel_aim_by_pointer(Item target) {
    const char *pointer = item_text(target, "pointer", "");
    size_t index = 0;
    size_t weight = 0;
    const char *path = pointer_index(pointer, "/nodes/", &index);
    const char *after_weight = path ? pointer_index(path, "/weights/", &weight) : NULL;
    const bool is_one_weight = after_weight && !*after_weight;
    if (!is_one_weight && (!path || *path != '/' ||
                           word_index(path + 1, PATHS, COUNT_OF(PATHS)) == COUNT_OF(PATHS))) {
        const char *property = strrchr(pointer, '/');
        (void)item_warn(target,
                        "an animation of \"%s\" is left out: only the transforms and weights of "
                        "nodes are played",
                        property ? property + 1 : pointer);
        return (AnimationChannel){0};
    }
    const Item node = item_element(item_root(target.reader), "nodes", index);
    AnimationChannel channel = channel_aim(node, is_one_weight ? "weights" : path + 1);
    if (!node.json || (channel.width > 0 && weight >= channel.width)) {
        item_report(target, "the file has nothing at %s", pointer);
        return (AnimationChannel){0};
    }
    channel.first_weight = (uint32_t)weight;
    channel.width = is_one_weight ? channel.width > 0 : channel.width;
    return channel;
}

static void channel_read(Item item, Item channel_item, Animation *animation) {
    const Item target = item_child(channel_item, "target");
    const Item pointer = item_extension(target, "KHR_animation_pointer");
    AnimationChannel channel = pointer.json ? channel_aim_by_pointer(pointer)
                                            : channel_aim(item_follow(target, "node", "nodes"),
                                                          item_text(target, "path", ""));
    if (channel.width > 0 && item_require(channel_item, "sampler")) {
        keys_read(item_element(item, "samplers", item_whole(channel_item, "sampler", 0)), &channel);
    }
    if (channel.times && channel.key_count > 0 &&
        reader_push(item.reader, &animation->channels, channel)) {
        animation->seconds = fmax(animation->seconds, channel.times[channel.key_count - 1]);
    } else {
        free(channel.times);
        free(channel.values);
    }
}

static void animation_read(Item item) {
    GltfReader *reader = item.reader;
    Animation animation = {.name = item_name_copy(item)};
    for (size_t i = 0; i < item_length(item, "channels") && !reader->failed; i++) {
        channel_read(item, item_element(item, "channels", i), &animation);
    }
    if (!reader_push(reader, &reader->scene->animations, animation)) {
        animation_free(&animation);
    }
}

static bool animations_drop(GltfReader *reader) {
    Scene *scene = reader->scene;
    while (scene->animations.count > 0) {
        animation_free(&scene->animations.items[--scene->animations.count]);
    }
    const Item root = item_root(reader);
    for (size_t i = 0; i < item_length(root, "nodes"); i++) {
        reader->nodes[i].has_animated_weights = false;
    }
    const Error cause = *reader->error;
    reader->failed = false;
    reader->spent_bytes = 0;
    return item_warn(root, "its animations are left out: %s", cause.message);
}

bool animations_read(GltfReader *reader) {
    const Item root = item_root(reader);
    for (size_t i = 0; i < item_length(root, "animations") && !reader->failed; i++) {
        animation_read(item_element(root, "animations", i));
    }
    return !reader->failed || (reader->error->status == STATUS_BAD_INPUT &&
                               !reader->warnings->strict && animations_drop(reader));
}
