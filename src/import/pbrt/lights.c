/* Lights and area lights. */
#include "base/path.h"
#include "import/pbrt/actions.h"
#include "import/pbrt/assets.h"
#include "import/pbrt/colours.h"
#include "import/pbrt/textures.h"
#include "import/pbrt/transforms.h"

#define NARROWEST_SLIDE 0.1f /* In degrees. */
#define WIDEST_SLIDE 179.9f
#define PORTAL_TOLERANCE 1e-3f /* pbrt's, in the cosines between its sides. */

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

static void aim(Statement *statement, Vec3 direction, LightSource *source) {
    if (isnormal(vec3_dot(direction, direction))) {
        source->direction = vec3_normalize(direction);
    } else {
        statement_error(statement, "this light has no direction: \"from\" must differ from \"to\"");
    }
}

static void read_direction(PbrtReader *reader, Statement *statement, LightSource *source) {
    aim(statement, affine_vector(&source->to_world, read_way(reader, statement)), source);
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

/* `source` is the plain light that stands in until the image is loaded. pbrt's has no "from". */
static void beam_request(PbrtReader *reader, Statement *statement, PendingBeam beam,
                         LightSource *source) {
    Report *report = statement->report;
    const Matrix to_world = reader->state.transforms.at[0];
    source->position = transform_round(statement, transform_to_scene(reader, to_world)).origin;
    const char *name = statement_string(statement, "filename", "");
    if (name[0] == '\0') {
        statement_warning(statement,
                          "LightSource \"%s\" has no \"filename\": it does without an image",
                          statement->kind);
        return;
    }
    char *path = path_beside(reader->files.scene_path, name, &report->cause);
    const Name *entry =
        report_check(report, statement->place,
                     path && input_log_allows(reader->files.inputs, path, &report->cause))
            ? names_use(&reader->beam_paths, path, statement->place, report)
            : NULL;
    free(path);
    if (entry) {
        beam.source = (uint32_t)reader->scene->sources.count;
        beam.path = (uint32_t)(entry - reader->beam_paths.list.items);
        beam.power = statement_float(statement, "power", 0.0f);
        beam.to_light = transform_invert(statement, to_world);
        beam.place = statement->place;
        statement_push(statement, &reader->pending_beams, beam);
    }
}

static void read_goniometric(PbrtReader *reader, Statement *statement, LightSource *source) {
    if (keeps_old_picture(reader, statement, statement->kind)) {
        read_point(reader, statement, source);
        statement_find(statement, "filename", TYPE_STRING);
        return;
    }
    source->kind = SOURCE_POINT;
    source->strength = read_strength(statement, "I");
    beam_request(reader, statement, (PendingBeam){.strength = source->strength}, source);
    scale_to(statement, "power", 4.0f * PI, source);
}

static void read_projection(PbrtReader *reader, Statement *statement, LightSource *source) {
    const float fov =
        statement_float_within(statement, "fov", 90.0f, NARROWEST_SLIDE, WIDEST_SLIDE);
    if (keeps_old_picture(reader, statement, statement->kind)) {
        read_cone(reader, statement, fov / 2.0f, fov / 2.0f, source);
        statement_find(statement, "filename", TYPE_STRING);
        return;
    }
    source->kind = SOURCE_SPOT;
    source->strength = rgb_grey(statement_float_within(statement, "scale", 1.0f, 0.0f, FLT_MAX));
    source->cos_inner = source->cos_outer = cos_degrees(fov / 2.0f);
    aim(statement, source->to_world.z, source);
    beam_request(reader, statement, (PendingBeam){.strength = source->strength, .fov = fov},
                 source);
    scale_to(statement, "power", 2.0f * PI * (1.0f - source->cos_outer), source);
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

static bool is_rectangle(const Vec3 corners[4]) {
    Vec3 sides[4];
    for (int i = 0; i < 4; i++) {
        sides[i] = vec3_unit_or_zero(vec3_sub(corners[(i + 1) % 4], corners[i]));
    }
    bool square_corners = true;
    for (int i = 0; i < 4; i++) {
        square_corners &= fabsf(vec3_dot(sides[i], sides[(i + 1) % 4])) <= PORTAL_TOLERANCE &&
                          vec3_dot(sides[i], sides[(i + 2) % 4]) <= PORTAL_TOLERANCE - 1.0f;
    }
    return square_corners;
}

/* Its corners are in the world, whatever the transform. */
static void read_portal(PbrtReader *reader, Statement *statement, LightSource *source) {
    const Parameter *portal = statement_find(statement, "portal", TYPE_POINT3);
    if (!portal || portal->numbers.count == 0 ||
        keeps_old_picture(reader, statement, "\"portal\"")) {
        return;
    }
    if (portal->numbers.count != 3 * COUNT_OF(source->portal)) {
        statement_warning(statement, "a portal needs four corners: the whole sky gives light");
        return;
    }
    if (++reader->portal_count > LIMIT_PORTALS) {
        statement_error(statement, "the scene passes the limit of %d portals", LIMIT_PORTALS);
    }
    source->has_portal = true;
    for (size_t i = 0; i < COUNT_OF(source->portal); i++) {
        const double *p = &portal->numbers.items[3 * i];
        source->portal[i] =
            transform_round(statement,
                            transform_to_scene(reader, matrix_translation(p[0], p[1], p[2])))
                .origin;
    }
    if (!is_rectangle(source->portal)) {
        statement_warning(statement, "this portal is no rectangle: it is taken as two triangles");
    }
}

/* pbrt makes a map of one texel from "L". So a spectrum keeps its own luminance, and
 * "illuminance" is that of a map whose light all comes from straight above. */
static void scale_portal_sky(Statement *statement, LightSource *source) {
    const Parameter *given = statement_find(statement, "L", TYPES_COLOUR);
    const float luminance = given ? rgb_luminance(colour_of(statement, given, COLOUR_LIGHT)) : 1.0f;
    Spectrum spectrum;
    if (statement_float(statement, "illuminance", 0.0f) > 0.0f && luminance > 0.0f) {
        scale_to(statement, "illuminance", 2.0f * PI * luminance, source);
    } else if (colour_spectrum(statement, given, &spectrum)) {
        source->strength =
            rgb_scale(source->strength, max_float(spectrum_tristimulus(&spectrum).y, 0.0f));
    }
}

static void read_infinite(PbrtReader *reader, Statement *statement, LightSource *source) {
    source->strength = read_strength(statement, "L");
    read_portal(reader, statement, source);
    if (!has_image(statement)) {
        source->kind = SOURCE_SKY;
        if (source->has_portal) {
            scale_portal_sky(statement, source);
        } else {
            scale_to(statement, "illuminance", PI, source);
        }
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
