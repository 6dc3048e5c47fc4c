#include "import/pbrt/labels.h"

#include "base/path.h"

/* With room left for the shared ones, the layers' numbers fit in the 16 bits of a PNG. */
enum {
    MOST_OWN_NAMES = 60000
};

/* NULL after an error. */
static char *name_with_place(PbrtReader *reader, Place place, const char *name) {
    char *text =
        string_format(&reader->report.cause, "%s, %s:%d", name, path_name(place.file), place.line);
    report_check(&reader->report, place, text != NULL);
    return text;
}

static uint32_t label_add(PbrtReader *reader, Place place, const char *text) {
    const uint32_t label = scene_add_label(reader->scene, text, &reader->report.cause);
    report_check(&reader->report, place, label > 0);
    return label;
}

uint32_t label_shared(PbrtReader *reader, Place place, const char *name) {
    Name *shared = names_use(&reader->shared_labels, name, place, &reader->report);
    if (shared && shared->index == NO_INDEX) {
        shared->index = label_add(reader, place, name);
    }
    return shared ? shared->index : 0;
}

uint32_t label_own(PbrtReader *reader, Place place, const char *name) {
    if (reader->scene->label_names.count >= MOST_OWN_NAMES) {
        return label_shared(reader, place, name);
    }
    char *text = name_with_place(reader, place, name);
    const uint32_t label = text ? label_add(reader, place, text) : 0;
    free(text);
    return label;
}

void material_name_by_place(PbrtReader *reader, Place place, const char *kind, uint32_t material) {
    char *text = material < MOST_OWN_NAMES ? name_with_place(reader, place, kind) : NULL;
    if (text) {
        report_check(&reader->report, place,
                     scene_name_material(reader->scene, material, text, &reader->report.cause));
    }
    free(text);
}
