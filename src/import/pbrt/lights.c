/* Lights and area lights. */
#include "import/pbrt/actions.h"
#include "import/pbrt/assets.h"
#include "import/pbrt/colours.h"
#include "import/pbrt/textures.h"
#include "import/pbrt/transforms.h"

static Rgb read_strength(Statement *statement, const char *name) {
    const Rgb colour = statement_colour(statement, name, COLOUR_LIGHT, rgb_grey(1.0f));
    return rgb_scale(colour, statement_float_within(statement, "scale", 1.0f, 0.0f, FLT_MAX));
}

/* `per_unit` is the power or illuminance that a strength of 1 gives. */
static void scale_to(Statement *statement, const char *name, float per_unit, LightSource *source) {
    const float wanted = statement_float(statement, name, 0.0f);
    if (wanted > 0.0f) {
        source->strength = rgb_scale(source->strength, wanted / per_unit);
    }
}

/* A point of a light, in double precision, as a map that moves the origin to it. */
static Matrix exact_point(Statement *statement, const char *name, double z) {
    const double *p = statement_numbers(statement, name, TYPE_POINT3, 3);
    return p ? matrix_translation(p[0], p[1], p[2]) : matrix_translation(0, 0, z);
}

static void read_position(PbrtReader *reader, Statement *statement, LightSource *source) {
    const Matrix to_scene = transform_to_scene(reader, reader->state.transforms.at[0]);
    source->position =
        reader->is_far
            ? matrix_to_affine(matrix_multiply(to_scene, exact_point(statement, "from", 0))).origin
            : affine_point(&source->to_world, statement_vec3(statement, "from", vec3(0, 0, 0)));
}

/* Far from the origin, floats cannot tell the two ends apart. */
static Vec3 read_way(const PbrtReader *reader, Statement *statement) {
    const Vec3 start = statement_vec3(statement, "from", vec3(0, 0, 0));
    const Vec3 way = vec3_sub(statement_vec3(statement, "to", vec3(0, 0, 1)), start);
    if (!reader->is_far && vec3_dot(way, way) > 0) {
        return way;
    }
    const Matrix from = exact_point(statement, "from", 0), to = exact_point(statement, "to", 1);
    return vec3((float)(to.m[0][3] - from.m[0][3]), (float)(to.m[1][3] - from.m[1][3]),
                (float)(to.m[2][3] - from.m[2][3]));
}

static void read_direction(PbrtReader *reader, Statement *statement, LightSource *source) {
    const Vec3 direction = affine_vector(&source->to_world, read_way(reader, statement));
    if (isnormal(vec3_dot(direction, direction))) {
        source->direction = vec3_normalize(direction);
    } else {
        statement_error(statement, "this light has no direction: \"from\" must differ from \"to\"");
    }
}

static void read_point(PbrtReader *reader, Statement *statement, LightSource *source) {
    source->kind = SOURCE_POINT;
    source->strength = read_strength(statement, "I");
    read_position(reader, statement, source);
    scale_to(statement, "power", 4.0f * PI, source);
}

static float cos_degrees(float angle) {
    return (float)cos(clamp_float(angle, 0.0f, 180.0f) * M_PI / 180);
}

static void read_cone(PbrtReader *reader, Statement *statement, float outer, float inner,
                      LightSource *source) {
    source->kind = SOURCE_SPOT;
    source->strength = read_strength(statement, "I");
    source->cos_outer = cos_degrees(outer);
    source->cos_inner = cos_degrees(min_float(inner, outer));
    read_position(reader, statement, source);
    read_direction(reader, statement, source);
    scale_to(statement, "power", PI * (2.0f - source->cos_inner - source->cos_outer), source);
}

static void read_spot(PbrtReader *reader, Statement *statement, LightSource *source) {
    const float angle = statement_float(statement, "coneangle", 30.0f);
    read_cone(reader, statement, angle, angle - statement_float(statement, "conedeltaangle", 5.0f),
              source);
}

static void read_goniometric(PbrtReader *reader, Statement *statement, LightSource *source) {
    read_point(reader, statement, source);
    statement_stand_in(statement, "using a point light");
}

static void read_projection(PbrtReader *reader, Statement *statement, LightSource *source) {
    const float angle = statement_float(statement, "fov", 90.0f) / 2.0f;
    read_cone(reader, statement, angle, angle, source);
    statement_stand_in(statement, "using a white spot light");
}

static void read_distant(PbrtReader *reader, Statement *statement, LightSource *source) {
    source->kind = SOURCE_DISTANT;
    source->strength = read_strength(statement, "L");
    read_direction(reader, statement, source);
    scale_to(statement, "illuminance", 1.0f, source);
}

static bool has_image(Statement *statement) {
    const bool has_file = statement_string(statement, "filename", "")[0] != '\0';
    if (has_file && statement_find(statement, "L", TYPES_COLOUR)) {
        statement_error(statement, "a light takes \"L\" or \"filename\", not both: use \"scale\"");
    }
    return has_file;
}

static uint32_t request_linear_image(PbrtReader *reader, Statement *statement) {
    return image_request(reader, asset_name(&reader->linear_image_paths, statement, "filename"),
                         true);
}

static void read_infinite(PbrtReader *reader, Statement *statement, LightSource *source) {
    source->strength = read_strength(statement, "L");
    if (statement_find(statement, "portal", TYPE_POINT3)) {
        statement_warning(statement, "portals are not supported: the whole sky gives light");
    }
    if (!has_image(statement)) {
        source->kind = SOURCE_SKY;
        scale_to(statement, "illuminance", PI, source);
        return;
    }
    source->kind = SOURCE_EQUAL_AREA;
    source->image = request_linear_image(reader, statement);
    transform_invert(statement, matrix_from_affine(&source->to_world));
    const PendingSky sky = {(uint32_t)reader->scene->sources.count,
                            statement_float(statement, "illuminance", 0.0f), statement->place};
    statement_push(statement, &reader->pending_skies, sky);
}

static bool check_finite(Statement *statement, Rgb strength, Vec3 position) {
    return (isfinite(rgb_mean(strength)) && isfinite(position.x + position.y + position.z)) ||
           statement_error(statement, "the strength or position of this light is not finite");
}

typedef struct LightName {
    const char *name;
    void (*read)(PbrtReader *reader, Statement *statement, LightSource *source);
} LightName;

void read_light(PbrtReader *reader, Statement *statement) {
    static const LightName lights[] = {
        {"point", read_point},           {"spot", read_spot},
        {"distant", read_distant},       {"infinite", read_infinite},
        {"projection", read_projection}, {"goniometric", read_goniometric}};
    const LightName *row = table_find(lights, statement->kind);
    if (!row) {
        statement_reject_kind(statement);
        return;
    }
    LightSource source = {.image = NO_INDEX, .to_world = transform_placement(reader, statement)};
    row->read(reader, statement, &source);
    if (check_finite(statement, source.strength, source.position)) {
        statement_push(statement, &reader->scene->sources, source);
    }
}

void read_area_light(PbrtReader *reader, Statement *statement) {
    if (strcmp(statement->kind, "diffuse") != 0) {
        statement_reject_kind(statement);
        return;
    }
    AreaLight light = {.power_image = NO_INDEX};
    light.emission.radiance = input_rgb(read_strength(statement, "L"));
    light.emission.power = max_float(statement_float(statement, "power", 0.0f), 0.0f);
    light.emission.two_sided = statement_bool(statement, "twosided", false);
    check_finite(statement, light.emission.radiance.value, vec3(0, 0, 0));
    if (has_image(statement)) {
        const ImageLookup lookup = {
            .wrap_s = WRAP_CLAMP, .wrap_t = WRAP_CLAMP, .encoding = ENCODING_SRGB, .scale = 1.0f};
        light.emission.radiance.texture = texture_from_file(reader, statement, "filename", lookup);
        light.power_image =
            light.emission.power > 0.0f ? request_linear_image(reader, statement) : NO_INDEX;
    }
    reader->state.area_light = light;
}
