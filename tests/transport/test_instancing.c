/* Instances kept as a second level of the BVH, against the same ones flattened into the world. */
#include "world.h"

#include "kernel/geometry/traverse.h"
#include "math/matrix.h"

enum {
    INSTANCES = 40,
    SPARE_VERTICES = 200000, /* Too many to copy for each instance. */
    RAYS = 20000,
    VIEWS = 100,
};

static const char object[] =
    "LightSource \"infinite\" LightSource \"distant\" \"point3 to\" [1 2 3]\n"
    "MakeNamedMedium \"fog\" \"string type\" \"homogeneous\"\n"
    "Shape \"disk\" \"float radius\" 3\n"
    "ObjectBegin \"parts\"\n"
    "Shape \"trianglemesh\" \"point3 P\" [0 0 0  1 0 0  0 1 0  0 0 1] \"integer indices\" "
    "[0 2 1  0 1 3  0 3 2]\n"
    "Shape \"trianglemesh\" \"point3 P\" [1 0 0  0 1 0  0 0 1] \"normal N\" [1 2 1  1 2 1  1 2 1] "
    "\"point2 uv\" [0 0  2 1  0 3]\n"
    "Translate -1 0 0 Scale 0.5 -0.3 0.4 Shape \"sphere\" \"float phimax\" 270\n"
    "Translate 0 3 0 ReverseOrientation Shape \"cylinder\"\n"
    "AttributeBegin Translate 3 0 0 Material \"interface\" MediumInterface \"fog\" \"\"\n"
    "ReverseOrientation Shape \"sphere\" AttributeEnd\n"
    "Translate 0 0 2 AreaLightSource \"diffuse\" Shape \"disk\"\n"
    "ObjectEnd\n";

/* Turned, stretched, and mirrored half of the time. */
static Affine random_placement(uint64_t *seed) {
    const Vec3 place = random_point(seed, 6.0f);
    const Vec3 axis = random_direction(seed);
    const Vec2 u = random_pair(seed);
    const Matrix turn = matrix_multiply(matrix_rotation(360 * u.x, axis.x, axis.y, axis.z),
                                        matrix_scaling(u.y < 0.5f ? -1 : 1, 0.5 + u.y, 1.5));
    return matrix_to_affine(matrix_multiply(matrix_translation(place.x, place.y, place.z), turn));
}

/* Vertices that no triangle uses, as when glTF primitives share a buffer. */
static void add_spare_vertices(Mesh *mesh) {
    ARRAY(Vec3) positions = {mesh->positions, mesh->vertex_count, mesh->vertex_count};
    Error error;
    while (positions.count < SPARE_VERTICES) {
        assert_succeeds(array_push(&positions, vec3(0.0f, 0.0f, 0.0f), &error), &error);
    }
    mesh->positions = positions.items;
    mesh->vertex_count = SPARE_VERTICES;
}

static Specimen world_of_instances(bool two_levels) {
    Scene scene = scene_printed("%s", object);
    Error error;
    uint64_t seed = 1;
    for (int i = 0; i < INSTANCES; i++) {
        const Instance instance = {.to_world = random_placement(&seed), .object = 0};
        assert_succeeds(array_push(&scene.instances, instance, &error), &error);
    }
    if (two_levels) {
        add_spare_vertices(&scene.meshes.items[0]);
    }
    const Specimen world = specimen_compile(scene);
    assert_int_equal((world.view->features & FEATURE_INSTANCES) != 0, two_levels);
    return world;
}

static Ray random_ray(uint64_t *seed) {
    const Vec3 from = random_point(seed, 12.0f);
    return ray_make(from, vec3_normalize(vec3_sub(random_point(seed, 5.0f), from)), RAY_FAR);
}

static bool vectors_agree(Vec3 a, Vec3 b) {
    return vec3_length(vec3_sub(a, b)) < 2e-3f;
}

static bool points_agree(SurfacePoint a, SurfacePoint b) {
    return vectors_agree(a.position, b.position) &&
           vectors_agree(a.geometric_normal, b.geometric_normal) &&
           vectors_agree(a.shading_normal, b.shading_normal) && vectors_agree(a.dpdu, b.dpdu) &&
           vectors_agree(vec3(a.uv.x, a.uv.y, 0.0f), vec3(b.uv.x, b.uv.y, 0.0f));
}

static void rays_hit_the_same_points(void **state) {
    (void)state;
    Specimen flat = world_of_instances(false);
    Specimen nested = world_of_instances(true);
    uint64_t seed = 2;
    int instanced_hits = 0;
    int disagreements = 0;
    for (int i = 0; i < RAYS; i++) {
        const Ray ray = random_ray(&seed);
        const Hit a = scene_intersect(FEATURES_ALL, flat.view, &ray, RAY_SCATTERED, 0.0f);
        const Hit b = scene_intersect(FEATURES_ALL, nested.view, &ray, RAY_SCATTERED, 0.0f);
        instanced_hits += b.instance != NO_INDEX;
        disagreements +=
            a.primitive == NO_INDEX || b.primitive == NO_INDEX
                ? a.primitive != b.primitive
                : !points_agree(surface_at(FEATURES_ALL, flat.view, &ray, a, 0.0f).point,
                                surface_at(FEATURES_ALL, nested.view, &ray, b, 0.0f).point);
    }
    assert_true(instanced_hits > RAYS / 4);
    assert_in_range(disagreements, 0, RAYS / 5000); /* Rounding decides at a silhouette. */
    specimen_free(&flat);
    specimen_free(&nested);
}

static void paths_carry_the_same_light(void **state) {
    (void)state;
    Specimen flat = world_of_instances(false);
    Specimen nested = world_of_instances(true);
    uint64_t seed = 3;
    double total = 0;
    double difference = 0;
    for (int i = 0; i < VIEWS; i++) {
        const Ray ray = random_ray(&seed);
        const float expected = specimen_radiance(&flat, ray, 512).g;
        total += expected;
        difference += fabsf(specimen_radiance(&nested, ray, 512).g - expected);
    }
    assert_near(difference / total, 0, 0.01);
    specimen_free(&flat);
    specimen_free(&nested);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_hit_the_same_points),
        cmocka_unit_test(paths_carry_the_same_light),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
