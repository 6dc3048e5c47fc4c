#include "import/gltf/item.h"

#include <stdarg.h>

#define LARGEST_WHOLE 0x1p53
#define MOST_SPENT_GIB 4

Item item_root(GltfReader *reader) {
    return (Item){.reader = reader, .json = reader->root};
}

void item_report(Item item, const char *format, ...) {
    GltfReader *reader = item.reader;
    if (reader->failed) {
        return;
    }
    reader->failed = true;
    char cause[sizeof reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (item.collection) {
        error_format(reader->error, STATUS_BAD_INPUT, "%s: %s[%zu]: %s", reader->path,
                     item.collection, item.index, cause);
    } else {
        error_format(reader->error, STATUS_BAD_INPUT, "%s: %s", reader->path, cause);
    }
}

static json_t *field(Item item, const char *key) {
    json_t *value = json_object_get(item.json, key);
    return json_is_null(value) ? NULL : value;
}

/* `value` if it is absent or `fits`, and otherwise NULL. */
static json_t *expect(Item item, const char *key, json_t *value, bool fits, const char *kind) {
    if (value && !fits) {
        item_report(item, "\"%s\" must be %s", key, kind);
        return NULL;
    }
    return value;
}

bool item_has(Item item, const char *key) {
    return field(item, key) != NULL;
}

bool item_require(Item item, const char *key) {
    return item_has(item, key) || item_fail(item, "\"%s\" is missing", key);
}

Item item_child(Item item, const char *key) {
    json_t *value = field(item, key);
    item.json = expect(item, key, value, json_is_object(value), "an object");
    return item;
}

Item item_extension(Item item, const char *name) {
    return item_child(item_child(item, "extensions"), name);
}

size_t item_length(Item item, const char *key) {
    json_t *value = field(item, key);
    return json_array_size(expect(item, key, value, json_is_array(value), "an array"));
}

Item item_element(Item item, const char *key, size_t index) {
    json_t *value = json_array_get(field(item, key), index);
    value = expect(item, key, value, json_is_object(value), "an array of objects");
    return item.collection ? (Item){item.reader, value, item.collection, item.index}
                           : (Item){item.reader, value, key, index};
}

/* The specification lets a whole number be written as 2.0 or 2e1. */
static bool is_whole(const json_t *value) {
    const double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= LARGEST_WHOLE &&
           number == floor(number);
}

static Item follow(Item item, const char *key, json_t *value, const char *collection) {
    const Item absent = {item.reader, NULL, item.collection, item.index};
    if (!expect(item, key, value, is_whole(value), "an index")) {
        return absent;
    }
    const Item root = item_root(item.reader);
    const size_t index = (size_t)json_number_value(value);
    const size_t count = item_length(root, collection);
    if (index >= count) {
        item_report(item, "\"%s\" refers to %s[%zu], but the file has %zu", key, collection, index,
                    count);
        return absent;
    }
    return item_element(root, collection, index);
}

Item item_follow(Item item, const char *key, const char *collection) {
    return follow(item, key, field(item, key), collection);
}

Item item_follow_element(Item item, const char *key, size_t index, const char *collection) {
    return follow(item, key, json_array_get(field(item, key), index), collection);
}

static bool extension_is_required(GltfReader *reader, const char *name) {
    const json_t *names = json_object_get(reader->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *required = json_string_value(json_array_get(names, i));
        if (required && strcmp(required, name) == 0) {
            return true;
        }
    }
    return false;
}

Item item_compression(Item item, const char *name) {
    return item.reader->prefers_fallbacks && !extension_is_required(item.reader, name)
               ? (Item){.reader = item.reader}
               : item_extension(item, name);
}

bool item_lists(Item item, const char *key, size_t index) {
    for (size_t i = 0; i < item_length(item, key); i++) {
        const json_t *value = json_array_get(field(item, key), i);
        if (is_whole(value) && (size_t)json_number_value(value) == index) {
            return true;
        }
    }
    return false;
}

bool item_flag(Item item, const char *key) {
    json_t *value = field(item, key);
    value = expect(item, key, value, json_is_boolean(value), "true or false");
    return json_is_true(value);
}

const char *item_text(Item item, const char *key, const char *fallback) {
    json_t *value = field(item, key);
    return expect(item, key, value, json_is_string(value), "a string") ? json_string_value(value)
                                                                       : fallback;
}

uint64_t item_whole(Item item, const char *key, uint64_t fallback) {
    json_t *value = field(item, key);
    return expect(item, key, value, is_whole(value), "a whole number, 0 or more")
               ? (uint64_t)json_number_value(value)
               : fallback;
}

static bool is_float(const json_t *value) {
    return json_is_number(value) && isfinite((float)json_number_value(value));
}

float item_number(Item item, const char *key, float fallback) {
    json_t *value = field(item, key);
    return expect(item, key, value, is_float(value), "a number that fits a float")
               ? (float)json_number_value(value)
               : fallback;
}

void item_numbers(Item item, const char *key, double *values, size_t count) {
    json_t *array = field(item, key);
    for (size_t i = 0; array && i < count; i++) {
        json_t *value = json_array_get(array, i);
        if (json_array_size(array) != count || !is_float(value)) {
            item_report(item, "\"%s\" must be %zu numbers that fit floats", key, count);
            return;
        }
        values[i] = json_number_value(value);
    }
}

const char *item_name(Item item, const char *fallback) {
    const char *name = json_string_value(field(item, "name"));
    return name ? name : fallback;
}

char *item_name_copy(Item item) {
    const char *name = item_name(item, NULL);
    if (!name || item.reader->failed) {
        return NULL;
    }
    char *copy = string_format(item.reader->error, "%s", name);
    reader_check(item.reader, copy != NULL);
    return copy;
}

bool item_spend(Item item, size_t bytes) {
    item.reader->spent_bytes += bytes;
    return item.reader->spent_bytes <= (uint64_t)MOST_SPENT_GIB << 30 ||
           item_fail(item,
                     "its keys, morph targets, skins and packed data pass the limit of %d GiB",
                     MOST_SPENT_GIB);
}

Rgb item_colour(Item item, const char *key, float fallback) {
    double values[3] = {fallback, fallback, fallback};
    item_numbers(item, key, values, COUNT_OF(values));
    return rgb((float)fmax(values[0], 0), (float)fmax(values[1], 0), (float)fmax(values[2], 0));
}
