/* Adds a caller's arrays to a scene. Each function checks everything and makes room before it
 * changes anything, so that a failure leaves the scene as it was. */
#include "api/scene_arrays.h"

#include <string.h>

#include "api/call.h"
#include "api/scene.h"
#include "image/image.h"
#include "import/model_common.h"
#include "scene/scene_limits.h"

#define LARGEST_NUMBER ((float)MODEL_LARGEST_COORDINATE)
#define LARGEST_IOR 1000.0f
#define DEFAULT_SPOT_DEGREES 45.0f

enum {
    MOST_TEXTURES_OF_A_MATERIAL = 6
};

#define make_room(array, more, error) array_reserve(array, (array)->count + (more), error)

/* After `make_room`. Evaluates to the item's index. */
#define append(array, item) ((array)->items[(array)->count] = (item), (uint32_t)(array)->count++)

/* ---- Checks ---------------------------------------------------------------------------------- */

/* An array that is NULL passes. */
static bool check_range(const char *field, const float *values, size_t count, float low, float high,
                        Error *error) {
    for (size_t i = 0; values && i < count; i++) {
        if (values[i] >= low && values[i] <= high) {
            continue;
        }
        return count == 1
                   ? error_in_field(error, field, "%g is not from %g to %g", values[i], low, high)
                   : error_in_field(error, field, "item %zu is %g, and not from %g to %g", i,
                                    values[i], low, high);
    }
    return true;
}

static bool check_finite(const char *field, const float *values, size_t count, Error *error) {
    return check_range(field, values, count, -LARGEST_NUMBER, LARGEST_NUMBER, error);
}

static bool check_id(const char *field, TesseraId id, size_t count, Error *error) {
    return id <= count ||
           error_in_field(error, field, "there is no id %u: %zu have been added", id, count);
}

static bool check_open(const TesseraScene *scene, Error *error) {
    if (atomic_load(&scene->is_sealed)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "a scene cannot change once a world or a sequence is made from it");
    }
    return !scene->has_digest ||
           error_in_field(error, "for_checkpoints",
                          "a checkpoint could not tell that the scene was added to");
}

static TesseraId finish(ApiCall *call, TesseraScene *scene, bool added, size_t id) {
    if (added) {
        scene_recount(scene);
    }
    return api_leave(call, added) ? (TesseraId)id : 0;
}

/* ---- Images ---------------------------------------------------------------------------------- */

static bool image_check(const TesseraImageDesc *desc, Error *error) {
    if (!image_check_size(desc->width, desc->height, error)) {
        error_name_field(error, "width");
        return false;
    }
    if (desc->channels != 1 && desc->channels != 3 && desc->channels != 4) {
        return error_in_field(error, "channels", "an image has 1, 3 or 4 channels, not %d",
                              desc->channels);
    }
    if (desc->type != TESSERA_PIXELS_FLOAT && desc->type != TESSERA_PIXELS_UINT8) {
        return error_in_field(error, "type", "%d is no type of pixel", (int)desc->type);
    }
    if (!desc->pixels) {
        return error_in_field(error, "pixels", "an image needs pixels");
    }
    const size_t count = (size_t)desc->width * (size_t)desc->height * (size_t)desc->channels;
    return desc->type != TESSERA_PIXELS_FLOAT ||
           check_range("pixels", desc->pixels, count, 0, LARGEST_NUMBER, error);
}

static bool image_add(Scene *scene, Additions *additions, const TesseraImageDesc *desc,
                      Error *error) {
    if (!image_check(desc, error) || !make_room(&scene->images, 1, error) ||
        !make_room(&additions->images, 1, error)) {
        return false;
    }
    const bool is_float = desc->type == TESSERA_PIXELS_FLOAT;
    const bool is_grey = desc->channels == 1;
    const void *opaque = is_float ? (const void *)&(float){1} : &(uint8_t){UINT8_MAX};
    const size_t value_size = is_float ? sizeof(float) : 1;
    const size_t pixel_size = value_size * (size_t)desc->channels;
    const size_t texel_size = value_size * (is_grey ? 1 : 4);
    const size_t count = (size_t)desc->width * (size_t)desc->height;
    char *texels = memory_aligned(count, texel_size, error);
    if (!texels) {
        return false;
    }
    bool has_alpha = false;
    for (size_t i = 0; i < count; i++) {
        char *texel = texels + i * texel_size;
        memcpy(texel, (const char *)desc->pixels + i * pixel_size, pixel_size);
        if (desc->channels == 3) {
            memcpy(texel + pixel_size, opaque, value_size);
        } else if (desc->channels == 4) {
            has_alpha |= memcmp(texel + 3 * value_size, opaque, value_size) != 0;
        }
    }
    const TexelFormat format = is_float ? (is_grey ? TEXEL_GREY_FLOAT : TEXEL_RGBA_FLOAT)
                                        : (is_grey ? TEXEL_GREY8 : TEXEL_RGBA8);
    const TextureImage image = {.texels = texels,
                                .width = (uint16_t)desc->width,
                                .height = (uint16_t)desc->height,
                                .format = format};
    const AddedImage added = {append(&scene->images, image), has_alpha};
    (void)append(&additions->images, added);
    return true;
}

TesseraId tessera_scene_add_image(TesseraScene *scene, const TesseraImageDesc *desc,
                                  TesseraError *error) {
    ApiCall call = api_enter(scene->context, error);
    TesseraImageDesc read;
    const bool added = check_open(scene, &call.error) && api_read_desc(desc, &read, &call.error) &&
                       image_add(&scene->scene, &scene->additions, &read, &call.error);
    return finish(&call, scene, added, scene->additions.images.count);
}

/* ---- Materials ------------------------------------------------------------------------------- */

static bool material_check(const TesseraMaterialDesc *desc, size_t images, Error *error) {
    return check_range("base_color", desc->base_color, 3, 0, 1, error) &&
           check_range("metallic", &desc->metallic, 1, 0, 1, error) &&
           check_range("roughness", &desc->roughness, 1, 0, 1, error) &&
           check_range("transmission", &desc->transmission, 1, 0, 1, error) &&
           (desc->ior == 0 || check_range("ior", &desc->ior, 1, 1, LARGEST_IOR, error)) &&
           check_range("emission", desc->emission, 3, 0, LARGEST_NUMBER, error) &&
           check_range("transparency", &desc->transparency, 1, 0, 1, error) &&
           check_id("base_color_image", desc->base_color_image, images, error) &&
           check_id("metallic_roughness_image", desc->metallic_roughness_image, images, error) &&
           check_id("normal_image", desc->normal_image, images, error) &&
           check_id("emission_image", desc->emission_image, images, error);
}

/* NO_INDEX for the id 0. There must be room for the texture. */
static uint32_t texture_append(Scene *scene, const Additions *additions, TesseraId image,
                               Channel channel, Encoding bytes_encoding) {
    if (!image) {
        return NO_INDEX;
    }
    const uint32_t index = additions->images.items[image - 1].index;
    const TexelFormat format = scene->images.items[index].format;
    const bool has_bytes = format == TEXEL_GREY8 || format == TEXEL_RGBA8;
    const Texture texture = {
        .kind = TEXTURE_IMAGE,
        .mapping = MAPPING_UV,
        .to_texture = affine_identity(),
        .lookup = {.image = index,
                   .channel = channel,
                   .encoding = has_bytes ? bytes_encoding : ENCODING_LINEAR,
                   .scale = 1.0f},
        .a = input_float(0.0f),
        .b = input_float(0.0f),
        .amount = input_float(0.0f),
    };
    return append(&scene->textures, texture);
}

/* A factor that was left at zero would hide its image, so it is taken as white. */
static Input colour_input(Scene *scene, const Additions *additions, const float factor[3],
                          TesseraId image) {
    const Rgb colour = rgb(factor[0], factor[1], factor[2]);
    return (Input){image && rgb_is_black(colour) ? rgb_grey(1.0f) : colour,
                   texture_append(scene, additions, image, CHANNEL_RGB, ENCODING_SRGB)};
}

static Material material_from(Scene *scene, const Additions *additions,
                              const TesseraMaterialDesc *desc) {
    Material material = material_default(MATERIAL_PRINCIPLED);
    material.colour = colour_input(scene, additions, desc->base_color, desc->base_color_image);
    material.normal_map =
        texture_append(scene, additions, desc->normal_image, CHANNEL_RGB, ENCODING_LINEAR);

    PrincipledInputs *inputs = &material.principled;
    const TesseraId packed = desc->metallic_roughness_image;
    const bool image_alone = packed && desc->metallic == 0 && desc->roughness == 0;
    inputs->metallic =
        (Input){rgb_grey(image_alone ? 1.0f : desc->metallic),
                texture_append(scene, additions, packed, CHANNEL_BLUE, ENCODING_LINEAR)};
    inputs->roughness =
        (Input){rgb_grey(image_alone ? 1.0f : desc->roughness),
                texture_append(scene, additions, packed, CHANNEL_GREEN, ENCODING_LINEAR)};
    inputs->transmission = input_float(desc->transmission);
    inputs->solid = desc->transmission > 0 && !desc->thin_walled;
    inputs->ior = desc->ior == 0 ? inputs->ior : desc->ior;
    return material;
}

static Shape shape_from(Scene *scene, const Additions *additions, const TesseraMaterialDesc *desc) {
    const TesseraId image = desc->base_color_image;
    const TesseraId cutout = image && additions->images.items[image - 1].has_alpha ? image : 0;
    Shape shape = shape_default();
    shape.alpha = (Input){rgb_grey(1.0f - desc->transparency),
                          texture_append(scene, additions, cutout, CHANNEL_ALPHA, ENCODING_LINEAR)};
    shape.emission.radiance = colour_input(scene, additions, desc->emission, desc->emission_image);
    return shape;
}

/* The grey stays last, so that a material's id is also its number in the material layer. */
static void grey_move_up(Scene *scene) {
    const uint32_t from = (uint32_t)scene->materials.count - 1;
    const uint32_t to = append(&scene->materials, scene->materials.items[from]);
    for (size_t i = 0; i < scene->shapes.count; i++) {
        if (scene->shapes.items[i].material == from) {
            scene->shapes.items[i].material = to;
        }
    }
}

static bool material_add(Scene *scene, Additions *additions, const TesseraMaterialDesc *desc,
                         Error *error) {
    const uint32_t index = (uint32_t)scene->materials.count - additions->has_grey;
    if (!material_check(desc, additions->images.count, error) ||
        !make_room(&scene->materials, 1, error) || !make_room(&additions->materials, 1, error) ||
        !make_room(&scene->textures, MOST_TEXTURES_OF_A_MATERIAL, error) ||
        (desc->name && !scene_name_material(scene, index, desc->name, error))) {
        return false;
    }
    if (additions->has_grey) {
        grey_move_up(scene);
    } else {
        scene->materials.count++;
    }
    scene->materials.items[index] = material_from(scene, additions, desc);
    Shape shape = shape_from(scene, additions, desc);
    shape.material = index;
    (void)append(&additions->materials, shape);
    return true;
}

TesseraId tessera_scene_add_material(TesseraScene *scene, const TesseraMaterialDesc *desc,
                                     TesseraError *error) {
    ApiCall call = api_enter(scene->context, error);
    TesseraMaterialDesc read;
    const bool added = check_open(scene, &call.error) && api_read_desc(desc, &read, &call.error) &&
                       material_add(&scene->scene, &scene->additions, &read, &call.error);
    return finish(&call, scene, added, scene->additions.materials.count);
}

/* ---- Meshes ---------------------------------------------------------------------------------- */

static bool check_count(const char *field, size_t count, uint64_t held, int limit, Error *error) {
    if (count == 0) {
        return error_in_field(error, field, "a mesh needs a triangle and its vertices");
    }
    return (count <= (size_t)limit && held + count <= (uint64_t)limit) ||
           error_in_field(error, field, "%zu more would pass the scene's limit of %d", count,
                          limit);
}

static bool mesh_check(const Scene *scene, Additions *additions, const TesseraMeshDesc *desc,
                       Error *error) {
    for (; additions->counted_meshes < scene->meshes.count; additions->counted_meshes++) {
        additions->triangles += scene->meshes.items[additions->counted_meshes].triangle_count;
        additions->vertices += scene->meshes.items[additions->counted_meshes].vertex_count;
    }
    const size_t vertices = desc->vertex_count;
    if (!check_count("vertex_count", vertices, additions->vertices, LIMIT_VERTICES, error) ||
        !check_count("triangle_count", desc->triangle_count, additions->triangles, LIMIT_TRIANGLES,
                     error)) {
        return false;
    }
    if (!desc->positions || !desc->indices) {
        return error_in_field(error, desc->positions ? "indices" : "positions",
                              "a mesh needs positions and indices");
    }
    for (size_t i = 0; i < 3 * desc->triangle_count; i++) {
        if (desc->indices[i] >= vertices) {
            return error_in_field(error, "indices", "triangle %zu names vertex %u, of only %zu",
                                  i / 3, desc->indices[i], vertices);
        }
    }
    return check_finite("positions", desc->positions, 3 * vertices, error) &&
           check_finite("normals", desc->normals, 3 * vertices, error) &&
           check_finite("uvs", desc->uvs, 2 * vertices, error) &&
           check_range("colors", desc->colors, 3 * vertices, 0, 1, error) &&
           check_id("material", desc->material, additions->materials.count, error);
}

/* NULL for NULL, or once `*ok` is false. */
static void *copy_of(const void *items, size_t count, size_t size, bool *ok, Error *error) {
    if (!items || !*ok) {
        return NULL;
    }
    void *copy = memory_aligned(count, size, error);
    *ok = copy != NULL;
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static bool mesh_from(const TesseraMeshDesc *desc, Mesh *mesh, Error *error) {
    const size_t count = desc->vertex_count;
    bool ok = true;
    *mesh =
        (Mesh){.triangle_count = (uint32_t)desc->triangle_count, .vertex_count = (uint32_t)count};
    mesh->indices = copy_of(desc->indices, 3 * desc->triangle_count, sizeof(uint32_t), &ok, error);
    mesh->positions = copy_of(desc->positions, count, sizeof(Vec3), &ok, error);
    mesh->normals = copy_of(desc->normals, count, sizeof(Vec3), &ok, error);
    mesh->uvs = copy_of(desc->uvs, count, sizeof(Vec2), &ok, error);
    if (ok && desc->colors) {
        mesh->colours = memory_aligned(count, sizeof *mesh->colours, error);
        ok = mesh->colours != NULL;
    }
    for (size_t i = 0; ok && i < count; i++) {
        if (mesh->normals) {
            mesh->normals[i] = vec3_unit_or_zero(mesh->normals[i]);
        }
        if (mesh->uvs) {
            mesh->uvs[i].y = 1.0f - mesh->uvs[i].y; /* A scene's v runs up. */
        }
        if (mesh->colours) {
            const float *colour = &desc->colors[3 * i];
            mesh->colours[i] = (VertexColour){rgb(colour[0], colour[1], colour[2]), 1.0f};
        }
    }
    return ok;
}

static Shape grey_shape(Scene *scene, Additions *additions) {
    if (!additions->has_grey) {
        (void)append(&scene->materials, material_default(MATERIAL_DIFFUSE));
        additions->has_grey = true;
    }
    Shape shape = shape_default();
    shape.material = (uint32_t)scene->materials.count - 1;
    return shape;
}

static bool mesh_add(Scene *scene, Additions *additions, const TesseraMeshDesc *desc,
                     Error *error) {
    Mesh mesh = {0};
    if (!mesh_check(scene, additions, desc, error) || !make_room(&scene->meshes, 1, error) ||
        !make_room(&scene->shapes, 1, error) || !make_room(&scene->materials, 1, error) ||
        !make_room(&additions->objects, 1, error) || !mesh_from(desc, &mesh, error)) {
        mesh_free(&mesh);
        return false;
    }
    Shape shape = desc->material ? additions->materials.items[desc->material - 1]
                                 : grey_shape(scene, additions);
    /* The material's other meshes keep their look, since a mesh with no colours reads white. */
    scene->materials.items[shape.material].vertex_colours |= mesh.colours != NULL;
    shape.mesh = append(&scene->meshes, mesh);
    shape.object = scene->object_count++;
    (void)append(&scene->shapes, shape);
    (void)append(&additions->objects, shape.object);
    return true;
}

TesseraId tessera_scene_add_mesh(TesseraScene *scene, const TesseraMeshDesc *desc,
                                 TesseraError *error) {
    ApiCall call = api_enter(scene->context, error);
    TesseraMeshDesc read;
    const bool added = check_open(scene, &call.error) && api_read_desc(desc, &read, &call.error) &&
                       mesh_add(&scene->scene, &scene->additions, &read, &call.error);
    return finish(&call, scene, added, scene->additions.objects.count);
}

/* ---- Instances and lights -------------------------------------------------------------------- */

static Vec3 scene_point(const Scene *scene, Vec3 point) {
    return vec3((float)(point.x - scene->origin[0]), (float)(point.y - scene->origin[1]),
                (float)(point.z - scene->origin[2]));
}

static bool instance_add(Scene *scene, const Additions *additions, const TesseraInstanceDesc *desc,
                         Error *error) {
    if (!desc->mesh) {
        return error_in_field(error, "mesh", "an instance needs a mesh");
    }
    if (scene->instances.count >= LIMIT_INSTANCES) {
        return error_set(error, STATUS_BAD_INPUT, "there are more instances than the limit of %d",
                         LIMIT_INSTANCES);
    }
    const float *m = desc->transform;
    if (!check_id("mesh", desc->mesh, additions->objects.count, error) ||
        !check_finite("transform", m, 12, error)) {
        return false;
    }
    Affine to_world = affine_identity();
    if (m) {
        to_world = (Affine){vec3(m[0], m[4], m[8]), vec3(m[1], m[5], m[9]), vec3(m[2], m[6], m[10]),
                            vec3(m[3], m[7], m[11])};
    }
    to_world.origin = scene_point(scene, to_world.origin);
    if (!model_transform_is_invertible(&to_world)) {
        return error_in_field(error, "transform", "the transform has no inverse");
    }
    const uint32_t label =
        make_room(&scene->instances, 1, error) ? scene_add_label(scene, desc->name, error) : 0;
    if (!label) {
        return false;
    }
    const Instance instance = {
        .to_world = to_world, .object = additions->objects.items[desc->mesh - 1], .label = label};
    (void)append(&scene->instances, instance);
    return true;
}

TesseraId tessera_scene_add_instance(TesseraScene *scene, const TesseraInstanceDesc *desc,
                                     TesseraError *error) {
    ApiCall call = api_enter(scene->context, error);
    TesseraInstanceDesc read;
    const bool added = check_open(scene, &call.error) && api_read_desc(desc, &read, &call.error) &&
                       instance_add(&scene->scene, &scene->additions, &read, &call.error);
    return finish(&call, scene, added, scene->scene.instances.count);
}

static bool cone_from(const TesseraLightDesc *desc, LightSource *source, Error *error) {
    const float outer = desc->outer_angle == 0 ? DEFAULT_SPOT_DEGREES : desc->outer_angle;
    if (!check_range("outer_angle", &outer, 1, 0, 90, error) ||
        !check_range("inner_angle", &desc->inner_angle, 1, 0, outer, error)) {
        return false;
    }
    source->cos_inner = cosf(desc->inner_angle * PI / 180);
    source->cos_outer = cosf(outer * PI / 180);
    source->squared_falloff = true;
    return true;
}

static bool light_add(Scene *scene, const TesseraLightDesc *desc, Error *error) {
    static const SourceKind KINDS[] = {[TESSERA_LIGHT_POINT] = SOURCE_POINT,
                                       [TESSERA_LIGHT_SPOT] = SOURCE_SPOT,
                                       [TESSERA_LIGHT_DISTANT] = SOURCE_DISTANT};
    if ((size_t)desc->kind >= COUNT_OF(KINDS)) {
        return error_in_field(error, "kind", "%d is no kind of light", (int)desc->kind);
    }
    if (!check_range("strength", desc->strength, 3, 0, LARGEST_NUMBER, error) ||
        !check_finite("position", desc->position, 3, error) ||
        !check_finite("direction", desc->direction, 3, error)) {
        return false;
    }
    const float *position = desc->position;
    const float *direction = desc->direction;
    LightSource source = {
        .kind = KINDS[desc->kind],
        .strength = rgb(desc->strength[0], desc->strength[1], desc->strength[2]),
        .position = scene_point(scene, vec3(position[0], position[1], position[2])),
        .direction = desc->kind == TESSERA_LIGHT_POINT
                         ? vec3(0, 0, -1)
                         : vec3_unit_or_zero(vec3(direction[0], direction[1], direction[2])),
        .image = NO_INDEX,
        .to_world = affine_identity(),
    };
    if (vec3_dot(source.direction, source.direction) == 0) {
        return error_in_field(error, "direction", "a spot or a distant light needs a direction");
    }
    return (source.kind != SOURCE_SPOT || cone_from(desc, &source, error)) &&
           (rgb_is_black(source.strength) || array_push(&scene->sources, source, error));
}

bool tessera_scene_add_light(TesseraScene *scene, const TesseraLightDesc *desc,
                             TesseraError *error) {
    ApiCall call = api_enter(scene->context, error);
    TesseraLightDesc read;
    const bool added = check_open(scene, &call.error) && api_read_desc(desc, &read, &call.error) &&
                       light_add(&scene->scene, &read, &call.error);
    return api_leave(&call, added);
}
