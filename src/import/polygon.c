#include "import/polygon.h"

/* In tests of a corner against an ear. */
#define FREE_EFFORT ((int64_t)1 << 29)
#define EFFORT_PER_CORNER 128

bool polygons_count_face(Polygons *polygons, uint32_t size, Error *error) {
    if (size != 3 || polygons->sizes.count > 0) {
        if (!array_reserve(&polygons->sizes, polygons->count + 1, error)) {
            return false;
        }
        while (polygons->sizes.count < polygons->count) {
            polygons->sizes.items[polygons->sizes.count++] = 3;
        }
        polygons->sizes.items[polygons->sizes.count++] = (uint16_t)size;
    }
    polygons->count++;
    return true;
}

void polygons_free(Polygons *polygons) {
    array_free(&polygons->corners);
    array_free(&polygons->sizes);
    polygons->count = 0;
}

typedef struct Outline {
    const Vec3 *positions;
    const uint32_t *corners;
    uint32_t count;
    Vec3 normal;
} Outline;

/* `i` may go once round. */
static Vec3 outline_at(const Outline *outline, uint32_t i) {
    return outline->positions[outline->corners[i < outline->count ? i : i - outline->count]];
}

static Vec3 twice_area(Vec3 a, Vec3 b, Vec3 c) {
    return vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
}

static Outline outline_make(const Vec3 *positions, const uint32_t *corners, uint32_t count) {
    Outline outline = {positions, corners, count, vec3(0, 0, 0)};
    for (uint32_t i = 2; i < count; i++) {
        const Vec3 area = twice_area(outline_at(&outline, 0), outline_at(&outline, i - 1),
                                     outline_at(&outline, i));
        outline.normal = vec3_add(outline.normal, area);
    }
    return outline;
}

/* Positive if the way from a through b to c turns as the outline does. */
static float turn(const Outline *outline, Vec3 a, Vec3 b, Vec3 c) {
    return vec3_dot(twice_area(a, b, c), outline->normal);
}

bool polygon_is_convex(const Vec3 *positions, const uint32_t *corners, uint32_t count) {
    const Outline outline = outline_make(positions, corners, count);
    for (uint32_t i = 0; i < count; i++) {
        if (turn(&outline, outline_at(&outline, i), outline_at(&outline, i + 1),
                 outline_at(&outline, i + 2)) < 0.0f) {
            return false;
        }
    }
    return true;
}

static bool same_point(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Whether the three corners from `first` on can be cut off. */
static bool is_ear(const Outline *outline, uint32_t first, int64_t *effort) {
    const Vec3 a = outline_at(outline, first);
    const Vec3 b = outline_at(outline, first + 1);
    const Vec3 c = outline_at(outline, first + 2);
    bool empty = turn(outline, a, b, c) >= 0.0f;
    uint32_t i = 3;
    for (; empty && i < outline->count; i++) {
        const Vec3 p = outline_at(outline, first + i);
        empty = turn(outline, a, b, p) < 0.0f || turn(outline, b, c, p) < 0.0f ||
                turn(outline, c, a, p) < 0.0f || same_point(p, a) || same_point(p, b) ||
                same_point(p, c);
    }
    *effort += i;
    return empty;
}

static bool clip_ears(const Vec3 *positions, uint32_t *corners, uint32_t count, uint32_t *triangles,
                      int64_t *effort) {
    Outline outline = outline_make(positions, corners, count);
    bool search = true;
    for (uint32_t first = 0; outline.count >= 3 && *effort <= FREE_EFFORT; triangles += 3) {
        for (uint32_t tried = 1; search && !is_ear(&outline, first, effort); tried++) {
            first = (first + 1) % outline.count;
            search = tried < outline.count; /* An outline that crosses itself may have no ear. */
        }
        for (uint32_t i = 0; i < 3; i++) {
            triangles[i] = corners[(first + i) % outline.count];
        }
        const uint32_t tip = (first + 1) % outline.count--;
        memmove(&corners[tip], &corners[tip + 1], (outline.count - tip) * sizeof *corners);
        first -= tip < first;
    }
    return outline.count < 3;
}

bool polygon_triangulate(const Vec3 *positions, const uint32_t *corners, uint32_t count,
                         uint32_t *triangles, int64_t *effort, Error *error) {
    if (count == 3 || polygon_is_convex(positions, corners, count)) {
        for (uint32_t i = 2; i < count; i++, triangles += 3) {
            memcpy(triangles, (uint32_t[]){corners[0], corners[i - 1], corners[i]},
                   3 * sizeof *triangles);
        }
        return true;
    }
    uint32_t left[POLYGON_MAX_CORNERS];
    memcpy(left, corners, count * sizeof *left);
    *effort -= (int64_t)EFFORT_PER_CORNER * count;
    return clip_ears(positions, left, count, triangles, effort) ||
           error_set(error, STATUS_BAD_INPUT,
                     "its concave faces pass the limit on the work to cut them up; export it as "
                     "triangles");
}
