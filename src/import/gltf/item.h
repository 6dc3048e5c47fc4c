/* Typed, checked access to the JSON objects of a glTF file. A field of the wrong type or out of
 * range fails the reader and gives the default. A field that is null counts as absent. */
#pragma once

#include "import/gltf/reader.h"

/* An object, with the top-level element that holds it, for messages such as "meshes[2]: ...". */
typedef struct Item {
    GltfReader *reader;
    json_t *json; /* NULL if it is absent. All of its fields then are too. */
    const char *collection;
    size_t index;
} Item;

Item item_root(GltfReader *reader);

void item_report(Item item, const char *format, ...) PRINTF_LIKE(2);
#define item_fail(item, ...) (item_report(item, __VA_ARGS__), error_failed())

/* Equal messages are counted as one kind, so they name no item. */
#define item_warn(item, ...)                                                                       \
    (!(item).reader->failed &&                                                                     \
     reader_check((item).reader,                                                                   \
                  warnings_add((item).reader->warnings, (Place){(item).reader->path, 0},           \
                               (item).reader->error, __VA_ARGS__)))

bool item_has(Item item, const char *key);
bool item_require(Item item, const char *key);

Item item_child(Item item, const char *key);
Item item_extension(Item item, const char *name);

/* An extension that holds compressed data. It is absent if its fallback is to be read. */
Item item_compression(Item item, const char *name);

/* Of an array; 0 if it is absent. */
size_t item_length(Item item, const char *key);

/* The object at `index` of an array. */
Item item_element(Item item, const char *key, size_t index);

/* The element of the top-level array `collection` that a field gives the index of. */
Item item_follow(Item item, const char *key, const char *collection);

/* The same, for each of an array of indices. */
Item item_follow_element(Item item, const char *key, size_t index, const char *collection);

/* Whether an array holds that index. */
bool item_lists(Item item, const char *key, size_t index);

bool item_flag(Item item, const char *key);
const char *item_text(Item item, const char *key, const char *fallback);
uint64_t item_whole(Item item, const char *key, uint64_t fallback);
float item_number(Item item, const char *key, float fallback);

/* Leaves `values` as they are if the array is absent. */
void item_numbers(Item item, const char *key, double *values, size_t count);

/* Its "name". One that is no string counts as absent, since no picture depends on it. */
const char *item_name(Item item, const char *fallback);

/* The same, for the caller to free. NULL if it has none, or on failure. */
char *item_name_copy(Item item);

/* Counts memory that a small file can multiply, by using one array many times over. Fails when the
 * file's total passes the limit. */
bool item_spend(Item item, size_t bytes);

/* Never negative. */
Rgb item_colour(Item item, const char *key, float fallback);
