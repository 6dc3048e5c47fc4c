#include "import/pbrt/graphics_state.h"

#include <strings.h>

#include "import/pbrt/actions.h"
#include "import/pbrt/labels.h"
#include "import/pbrt/motions.h"
#include "import/pbrt/transforms.h"
#include "scene/scene_limits.h"

GraphicsState graphics_state_default(void) {
    return (GraphicsState){
        .transforms = {{matrix_identity(), matrix_identity()}},
        .active = {true, true},
        .material = NO_INDEX,
        .inside = NO_INDEX,
        .outside = NO_INDEX,
        .object = NO_INDEX,
        .area_light = {shape_default().emission, NO_INDEX},
    };
}

void read_world_begin(PbrtReader *reader, Statement *statement) {
    if (reader->scene->cameras.count == 0) {
        camera_add_default(reader, statement);
    }
    film_expose(reader, statement);
    reader->in_world = true;
    reader->state.active[0] = reader->state.active[1] = true;
    read_identity(reader, statement);
    transforms_name(reader, statement, "world", reader->state.transforms);
}

void attributes_drop(PbrtReader *reader, size_t count) {
    while (reader->attributes.count > count) {
        parameter_free(&reader->attributes.items[--reader->attributes.count].parameter);
    }
}

static const Block *innermost(const PbrtReader *reader) {
    return reader->blocks.count > 0 ? &reader->blocks.items[reader->blocks.count - 1] : NULL;
}

bool block_open(PbrtReader *reader, BlockKind kind, Place place) {
    if (reader->blocks.count == LIMIT_BLOCK_DEPTH) {
        return report_error(&reader->report, place, "blocks nest past the limit of %d",
                            LIMIT_BLOCK_DEPTH);
    }
    const Block block = {kind, place, reader->state, reader->attributes.count};
    return report_push(&reader->report, place, &reader->blocks, block);
}

void blocks_check_closed(PbrtReader *reader) {
    const Block *block = innermost(reader);
    if (block) {
        const char *name = block->kind == BLOCK_OBJECT ? "Object" : "Attribute";
        report_error(&reader->report, block->place,
                     "this %sBegin has no %sEnd; is the file cut off?", name, name);
    }
}

void block_close(PbrtReader *reader, BlockKind kind) {
    const Block *block = innermost(reader);
    if (block->kind != kind) {
        blocks_check_closed(reader);
        return;
    }
    reader->state = block->outer;
    attributes_drop(reader, block->attribute_count);
    reader->blocks.count--;
}

static bool in_block(const PbrtReader *reader) {
    return innermost(reader) && innermost(reader)->kind != BLOCK_IMPORT;
}

void read_attribute_begin(PbrtReader *reader, Statement *statement) {
    block_open(reader, BLOCK_ATTRIBUTE, statement->place);
}

void read_attribute_end(PbrtReader *reader, Statement *statement) {
    if (in_block(reader)) {
        block_close(reader, BLOCK_ATTRIBUTE);
    } else {
        statement_warning(statement, "%s closes nothing: it is ignored", statement->directive);
    }
}

/* Takes over the parameter, in place of any like it that the same block has set. */
static void set_attribute(PbrtReader *reader, Statement *statement, Attribute attribute) {
    Attributes *attributes = &reader->attributes;
    const Block *block = innermost(reader);
    for (size_t i = block ? block->attribute_count : 0; i < attributes->count; i++) {
        Attribute *old = &attributes->items[i];
        if (old->target == attribute.target &&
            strcmp(old->parameter.name, attribute.parameter.name) == 0) {
            parameter_free(&old->parameter);
            *old = attribute;
            return;
        }
    }
    if (!statement_push(statement, attributes, attribute)) {
        parameter_free(&attribute.parameter);
    } else if (attributes->count > LIMIT_PARAMETERS) {
        statement_error(statement, "attributes pass the limit of %d", LIMIT_PARAMETERS);
    }
}

void read_attribute(PbrtReader *reader, Statement *statement) {
    static const char *const targets[] = {"shape", "light", "material", "medium", "texture"};
    const char *const *target = table_find(targets, statement->kind);
    if (!target) {
        statement_reject_kind(statement);
        return;
    }
    for (size_t i = 0; i < statement->parameters.count; i++) {
        const Attribute attribute = {(Target)(TARGET_SHAPE + (target - targets)),
                                     statement->parameters.items[i]};
        set_attribute(reader, statement, attribute);
    }
    statement->parameters.count = 0;
}

static uint32_t object_index(PbrtReader *reader, Name *name) {
    if (name && name->index == NO_INDEX) {
        name->index = reader->scene->object_count++;
    }
    return name ? name->index : NO_INDEX;
}

void read_object_begin(PbrtReader *reader, Statement *statement) {
    if (reader->state.object != NO_INDEX) {
        statement_error(statement, "ObjectBegin cannot come inside an object");
    } else if (block_open(reader, BLOCK_OBJECT, statement->place)) {
        Name *name = names_define(&reader->objects, "object", statement->strings[0],
                                  statement->place, statement->report);
        reader->state.object = object_index(reader, name);
        reader->state.object_name = name ? name->text : NULL;
    }
}

void read_object_end(PbrtReader *reader, Statement *statement) {
    if (reader->state.object != NO_INDEX && in_block(reader)) {
        block_close(reader, BLOCK_OBJECT);
    } else {
        statement_error(statement, "ObjectEnd has no ObjectBegin");
    }
}

void read_object_instance(PbrtReader *reader, Statement *statement) {
    Instance instance = {
        .to_world = transform_round(statement, reader->state.transforms.at[0]),
        .object = object_index(reader, names_use(&reader->objects, statement->strings[0],
                                                 statement->place, statement->report)),
    };
    if (reader->state.object != NO_INDEX) {
        statement_error(statement, "ObjectInstance cannot come inside an object");
    } else if (reader->scene->instances.count == LIMIT_INSTANCES) {
        statement_error(statement, "the scene passes the limit of %d instances", LIMIT_INSTANCES);
    } else if (transform_keeps_volume(reader, statement)) {
        instance.label = label_own(reader, statement->place, statement->strings[0]);
        statement_push(statement, &reader->scene->instances, instance);
        motions_note_instance(reader, statement);
        if (reader->is_far) {
            statement_push(statement, &reader->exact_instances, reader->state.transforms.at[0]);
        }
    }
}

void read_reverse_orientation(PbrtReader *reader, Statement *statement) {
    (void)statement;
    reader->state.reversed = !reader->state.reversed;
}

void read_colour_space(PbrtReader *reader, Statement *statement) {
    static const char *const spaces[] = {[COLOUR_SPACE_SRGB] = "srgb",
                                         [COLOUR_SPACE_DCI_P3] = "dci-p3",
                                         [COLOUR_SPACE_REC2020] = "rec2020",
                                         [COLOUR_SPACE_ACES] = "aces2065-1"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        if (strcasecmp(statement->kind, spaces[i]) == 0) {
            reader->state.colour_space = (ColourSpace)i;
            return;
        }
    }
    statement_warning(statement, "ColorSpace \"%s\" is unknown: it is ignored", statement->kind);
}
