#include "import/pbrt/textures.h"

#include <strings.h>

#include "base/path.h"
#include "import/decimal.h"
#include "import/pbrt/assets.h"
#include "import/pbrt/colours.h"
#include "import/pbrt/transforms.h"

static TextureDraft draft_constant(Place place, Input value) {
    const Texture texture = {.kind = TEXTURE_CONSTANT,
                             .to_texture = affine_identity(),
                             .lookup = {.image = NO_INDEX},
                             .a = value,
                             .b = input_float(0.0f),
                             .amount = input_float(0.0f)};
    return (TextureDraft){.texture = texture, .place = place};
}

static uint32_t draft_add(PbrtReader *reader, Statement *statement, TextureDraft draft) {
    return statement_push(statement, &reader->texture_drafts, draft)
               ? (uint32_t)reader->texture_drafts.count - 1
               : NO_INDEX;
}

/* Gives a new name a draft, for its definition to fill in. */
static uint32_t draft_index(PbrtReader *reader, Statement *statement, Name *name) {
    if (name && name->index == NO_INDEX) {
        name->index = draft_add(reader, statement, draft_constant(name->place, input_float(0.0f)));
    }
    return name ? name->index : NO_INDEX;
}

Input input_read(PbrtReader *reader, Statement *statement, const char *name, TextureType type,
                 Input fallback) {
    const unsigned constants = type == TEXTURE_TYPE_FLOAT ? TYPES_NUMBER : TYPES_COLOUR;
    const Parameter *parameter = statement_find(statement, name, constants | TYPE_TEXTURE);
    if (parameter && parameter->type != TYPE_TEXTURE) {
        return input_rgb(colour_of(statement, parameter, COLOUR_SURFACE));
    }
    if (!parameter || !statement_expect_strings(statement, parameter, 1)) {
        return fallback;
    }
    Name *texture = names_use(&reader->textures[type], parameter->strings.items[0],
                              parameter->place, statement->report);
    return input_texture(draft_index(reader, statement, texture));
}

static void show_file(PbrtReader *reader, Statement *statement, const char *name,
                      Texture *texture) {
    const Name *path = asset_name(&reader->image_paths, statement, name);
    texture->kind = TEXTURE_IMAGE;
    texture->lookup.image = path ? (uint32_t)(path - reader->image_paths.list.items) : NO_INDEX;
}

uint32_t texture_from_file(PbrtReader *reader, Statement *statement, const char *name,
                           ImageLookup lookup) {
    TextureDraft draft = draft_constant(statement->place, input_float(0.0f));
    draft.texture.lookup = lookup;
    show_file(reader, statement, name, &draft.texture);
    return draft_add(reader, statement, draft);
}

static Matrix world_to_texture(PbrtReader *reader, Statement *statement) {
    return transform_invert(statement,
                            transform_to_scene(reader, transform_current(reader, statement)));
}

/* In a far scene, a texture's own origin may be far too. One that repeats every 2 does not care. */
static Affine mapping_round(const PbrtReader *reader, Statement *statement, Matrix map,
                            bool repeats) {
    for (int axis = 0; reader->is_far && repeats && axis < 3; axis++) {
        map.m[axis][3] = fmod(map.m[axis][3], 2);
    }
    return transform_round(statement, map);
}

/* Projects onto two axes, and then shifts. */
static Matrix read_plane(Statement *statement, Vec3 s, Vec3 t) {
    const float s_shift = statement_float(statement, "udelta", 0.0f);
    const float t_shift = statement_float(statement, "vdelta", 0.0f);
    return (Matrix){{{s.x, s.y, s.z, s_shift}, {t.x, t.y, t.z, t_shift}, {0, 0, 1, 0}}};
}

static void read_mapping(PbrtReader *reader, Statement *statement, bool repeats, Texture *texture) {
    static const char *const names[] = {"uv", "planar", "spherical", "cylindrical"};
    static const MappingKind kinds[] = {MAPPING_UV, MAPPING_PLANAR, MAPPING_SPHERICAL,
                                        MAPPING_CYLINDRICAL};
    texture->mapping = kinds[statement_choice_or_default(statement, "mapping", names)];
    Matrix map;
    if (texture->mapping == MAPPING_UV) {
        const Vec3 s = vec3(statement_float(statement, "uscale", 1.0f), 0, 0);
        map = read_plane(statement, s, vec3(0, statement_float(statement, "vscale", 1.0f), 0));
    } else if (texture->mapping == MAPPING_PLANAR) {
        const Vec3 s = statement_vec3(statement, "v1", vec3(1, 0, 0));
        map = read_plane(statement, s, statement_vec3(statement, "v2", vec3(0, 1, 0)));
        map = matrix_multiply(map, world_to_texture(reader, statement));
    } else {
        map = world_to_texture(reader, statement);
    }
    texture->to_texture =
        mapping_round(reader, statement, map, repeats && texture->mapping == MAPPING_PLANAR);
}

static void read_encoding(Statement *statement, ImageLookup *lookup) {
    static const char gamma_word[] = "gamma ";
    const char *text = statement_string(statement, "encoding", "sRGB");
    const size_t skip = strlen(gamma_word);
    double gamma = 0;
    if (strcasecmp(text, "sRGB") == 0) {
        lookup->encoding = ENCODING_SRGB;
    } else if (strcasecmp(text, "linear") == 0) {
        lookup->encoding = ENCODING_LINEAR;
    } else if (strncasecmp(text, gamma_word, skip) == 0 &&
               decimal_parse(text + skip, strlen(text + skip), &gamma) && gamma >= FLT_MIN &&
               gamma <= FLT_MAX) {
        lookup->encoding = ENCODING_GAMMA;
        lookup->gamma = (float)gamma;
    } else {
        statement_error(statement,
                        "\"encoding\" is \"%s\", but must be \"sRGB\", \"linear\" or "
                        "such as \"gamma 2.2\"",
                        text);
    }
}

static void read_image(PbrtReader *reader, Statement *statement, TextureType type,
                       Texture *texture) {
    static const char *const wrap_names[] = {"repeat", "clamp", "black", "octahedralsphere"};
    static const Wrap wraps[] = {WRAP_REPEAT, WRAP_CLAMP, WRAP_BLACK, WRAP_OCTAHEDRAL};
    /* The wider filters only blur by less than a pixel what the samples average anyway. */
    static const char *const filters[] = {"bilinear", "point", "trilinear", "ewa", "EWA"};
    ImageLookup *lookup = &texture->lookup;
    show_file(reader, statement, "filename", texture);
    read_encoding(statement, lookup);
    lookup->wrap_s = lookup->wrap_t = wraps[statement_choice(statement, "wrap", wrap_names)];
    read_mapping(reader, statement, lookup->wrap_s == WRAP_REPEAT, texture);
    lookup->nearest =
        strcmp(filters[statement_choice_or_default(statement, "filter", filters)], "point") == 0;
    lookup->channel = type == TEXTURE_TYPE_FLOAT ? CHANNEL_MEAN : CHANNEL_RGB;
    lookup->scale = statement_float(statement, "scale", 1.0f);
    lookup->invert = statement_bool(statement, "invert", false);
    statement_find(statement, "maxanisotropy", TYPES_NUMBER);
    if (!path_has_suffix(statement_string(statement, "filename", ""), ".png")) {
        lookup->encoding = ENCODING_SRGB; /* pbrt lets only a PNG choose. */
    }
}

static void read_constant(PbrtReader *reader, Statement *statement, TextureType type,
                          Texture *texture) {
    texture->a = input_read(reader, statement, "value", type, input_float(1.0f));
}

static void read_scaled(PbrtReader *reader, Statement *statement, TextureType type,
                        Texture *texture) {
    texture->kind = TEXTURE_SCALE;
    texture->a = input_read(reader, statement, "tex", type, input_float(1.0f));
    texture->b = input_read(reader, statement, "scale", TEXTURE_TYPE_FLOAT, input_float(1.0f));
}

/* By default one of the two is white and the other black. */
static void read_pair(PbrtReader *reader, Statement *statement, TextureType type, float first,
                      Texture *texture) {
    texture->a = input_read(reader, statement, "tex1", type, input_float(first));
    texture->b = input_read(reader, statement, "tex2", type, input_float(1.0f - first));
}

static void read_mix(PbrtReader *reader, Statement *statement, TextureType type, Texture *texture) {
    texture->kind = TEXTURE_MIX;
    read_pair(reader, statement, type, 0.0f, texture);
    texture->amount =
        input_read(reader, statement, "amount", TEXTURE_TYPE_FLOAT, input_float(0.5f));
}

static void read_direction_mix(PbrtReader *reader, Statement *statement, TextureType type,
                               Texture *texture) {
    texture->kind = TEXTURE_DIRECTION_MIX;
    read_pair(reader, statement, type, 0.0f, texture);
    const Affine to_world = transform_placement(reader, statement);
    const Vec3 direction =
        affine_vector(&to_world, statement_vec3(statement, "dir", vec3(0, 1, 0)));
    if (isnormal(vec3_dot(direction, direction))) {
        texture->direction = vec3_normalize(direction);
    } else {
        statement_error(statement, "\"dir\" must not be zero");
    }
}

static void read_checkerboard(PbrtReader *reader, Statement *statement, TextureType type,
                              Texture *texture) {
    read_pair(reader, statement, type, 1.0f, texture);
    if (statement_integer(statement, "dimension", 2, 2, 3) == 2) {
        texture->kind = TEXTURE_CHECKERBOARD;
        read_mapping(reader, statement, true, texture);
    } else {
        texture->kind = TEXTURE_CHECKERBOARD_3D;
        texture->mapping = MAPPING_PLANAR;
        texture->to_texture =
            mapping_round(reader, statement, world_to_texture(reader, statement), true);
    }
}

/* As in pbrt, the two names are swapped. */
static void read_dots(PbrtReader *reader, Statement *statement, TextureType type,
                      Texture *texture) {
    texture->kind = TEXTURE_DOTS;
    texture->a = input_read(reader, statement, "inside", type, input_float(1.0f));
    texture->b = input_read(reader, statement, "outside", type, input_float(0.0f));
    read_mapping(reader, statement, false, texture);
}

static Input draft_input(PbrtReader *reader, Statement *statement, Texture texture) {
    const TextureDraft draft = {.texture = texture, .place = statement->place};
    return input_texture(draft_add(reader, statement, draft));
}

/* Two mixes along t, and a mix of those along s. */
static void read_bilerp(PbrtReader *reader, Statement *statement, TextureType type,
                        Texture *texture) {
    static const char *const corners[2][2] = {{"v00", "v01"}, {"v10", "v11"}};
    Texture ramp = *texture, edge = *texture;
    ramp.kind = TEXTURE_RAMP;
    read_mapping(reader, statement, false, &ramp);
    texture->kind = edge.kind = TEXTURE_MIX;
    ramp.direction = vec3(1, 0, 0);
    texture->amount = draft_input(reader, statement, ramp);
    ramp.direction = vec3(0, 1, 0);
    edge.amount = draft_input(reader, statement, ramp);
    for (int s = 0; s < 2; s++) {
        edge.a = input_read(reader, statement, corners[s][0], type, input_float(0.0f));
        edge.b = input_read(reader, statement, corners[s][1], type, input_float(1.0f));
        *(s == 0 ? &texture->a : &texture->b) = draft_input(reader, statement, edge);
    }
}

static void read_solid(PbrtReader *reader, Statement *statement, TextureKind kind, float scale,
                       Texture *texture) {
    texture->kind = kind;
    texture->mapping = MAPPING_PLANAR;
    texture->to_texture =
        transform_round(statement, matrix_multiply(matrix_scaling(scale, scale, scale),
                                                   world_to_texture(reader, statement)));
}

static NoiseSum read_octaves(Statement *statement) {
    const NoiseSum sum = {.octaves = statement_integer(statement, "octaves", 8, 0, LIMIT_OCTAVES),
                          .roughness = statement_float(statement, "roughness", 0.5f)};
    if (!isfinite(powf(fabsf(sum.roughness) + 1.0f, (float)sum.octaves + 1.0f))) {
        statement_error(statement, "the value of this texture is not finite");
    }
    return sum;
}

static void read_fbm(PbrtReader *reader, Statement *statement, TextureType type, Texture *texture) {
    (void)type;
    const bool is_signed = strcmp(statement->kind, "fbm") == 0;
    read_solid(reader, statement, is_signed ? TEXTURE_FBM : TEXTURE_WRINKLED, 1.0f, texture);
    texture->noise = read_octaves(statement);
}

static void read_windy(PbrtReader *reader, Statement *statement, TextureType type,
                       Texture *texture) {
    (void)type;
    read_solid(reader, statement, TEXTURE_WINDY, 1.0f, texture);
}

static void read_marble(PbrtReader *reader, Statement *statement, TextureType type,
                        Texture *texture) {
    (void)type;
    read_solid(reader, statement, TEXTURE_MARBLE, statement_float(statement, "scale", 1.0f),
               texture);
    texture->noise = read_octaves(statement);
    texture->noise.variation = statement_float(statement, "variation", 0.2f);
}

static void read_unsupported(PbrtReader *reader, Statement *statement, TextureType type,
                             Texture *texture) {
    (void)reader;
    (void)type;
    texture->a = input_float(0.5f);
    statement_stand_in(statement, "using a constant 0.5");
}

typedef struct TextureName {
    const char *name;
    void (*read)(PbrtReader *reader, Statement *statement, TextureType type, Texture *texture);
    bool had_stand_in; /* In version 0.1. */
} TextureName;

static const TextureName texture_names[] = {
    {"imagemap", read_image, false},
    {"constant", read_constant, false},
    {"scale", read_scaled, false},
    {"mix", read_mix, false},
    {"directionmix", read_direction_mix, false},
    {"checkerboard", read_checkerboard, false},
    {"dots", read_dots, true},
    {"bilerp", read_bilerp, true},
    {"fbm", read_fbm, true},
    {"wrinkled", read_fbm, true},
    {"windy", read_windy, true},
    {"marble", read_marble, true},
    {"ptex", read_unsupported, false},
};

void read_texture(PbrtReader *reader, Statement *statement) {
    static const char *const types[] = {"float", "spectrum", "color"};
    const char *const *type_name = table_find(types, statement->strings[1]);
    const TextureName *row = table_find(texture_names, statement->strings[2]);
    statement->kind = statement->strings[2];
    if (!type_name) {
        statement_error(statement, "a texture is \"float\" or \"spectrum\", not \"%s\"",
                        statement->strings[1]);
        return;
    }
    if (!row) {
        statement_reject_kind(statement);
        return;
    }
    const TextureType type = type_name == types ? TEXTURE_TYPE_FLOAT : TEXTURE_TYPE_SPECTRUM;
    const uint32_t index =
        draft_index(reader, statement,
                    names_define(&reader->textures[type], "texture", statement->strings[0],
                                 statement->place, statement->report));
    TextureDraft draft = draft_constant(statement->place, input_float(0.0f));
    row->read(reader, statement, type, &draft.texture);
    if (row->had_stand_in && keeps_old_picture(reader, statement, statement->kind)) {
        const bool is_dots = draft.texture.kind == TEXTURE_DOTS;
        draft = draft_constant(statement->place, is_dots ? draft.texture.b : input_float(0.5f));
    }
    if (index != NO_INDEX) {
        reader->texture_drafts.items[index] = draft;
    }
}
