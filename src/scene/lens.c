#include "scene/lens.h"

#include "kernel/lens.h"

#define FILM_REACH 0.625   /* Of the diagonal: a pixel filter reaches past the corners. */
#define REAR_REACH 2.0f    /* Of the rear rim. Slanting rays cross its vertex's plane outside it. */
#define OUTLINE_REACH 3.0f /* Of a pupil's half axes. No convex one goes further. */
#define ELLIPSE_MARGIN 1.03f
#define TELECENTRIC 1e-6

enum {
    SCAN_POINTS = 128,
    SEARCH_STEPS = 30,
    OUTLINE_POINTS = 24, /* Of the half of a pupil on +y. */
    OUTLINE_STEPS = 14,
};

/* Paraxial optics: takes a ray's height, and its slope times the index, to the same further on. */
typedef struct RayTransfer {
    double a, b, c, d;
} RayTransfer;

static double index_before(const LensDesign *design, uint32_t row) {
    return row > 0 ? design->rows[row - 1].index : 1;
}

static double row_curvature(const LensRow *row) {
    return row->radius != 0 ? 1 / row->radius : 0;
}

/* From in front of the first surface to just behind the `last`. */
static RayTransfer transfer_through(const LensDesign *design, uint32_t last) {
    RayTransfer m = {1, 0, 0, 1};
    for (uint32_t i = 0; i <= last; i++) {
        const double gap = i > 0 ? design->rows[i - 1].thickness / index_before(design, i) : 0;
        const LensRow *row = &design->rows[i];
        const double power = (row->index - index_before(design, i)) * row_curvature(row);
        m.a += gap * m.c;
        m.b += gap * m.d;
        m.c -= power * m.a;
        m.d -= power * m.b;
    }
    return m;
}

static uint32_t stop_find(const LensDesign *design) {
    uint32_t stop = design->stop;
    double fullest = -1;
    for (uint32_t i = 0; design->stop == NO_INDEX && i < design->row_count; i++) {
        const double fill = fabs(transfer_through(design, i).a) / design->rows[i].diameter;
        stop = fill > fullest ? i : stop;
        fullest = fmax(fill, fullest);
    }
    return stop;
}

/* Gives the distance from the rear vertex to the film, by the thick-lens equation. */
static bool lens_focus(const LensDesign *design, double length, double *back, Error *error) {
    const RayTransfer whole = transfer_through(design, design->row_count - 1);
    const double focal = -1 / whole.c;
    if (!(focal > 0 && isfinite(focal))) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the lens forms no image: its surfaces do not bring light together");
    }
    /* The principal planes, each measured from its vertex towards the film. */
    const double front = focal * (1 - whole.d), rear = focal * (whole.a - 1);
    const double gap = length + rear - front;
    const double span = design->focus_distance - gap;
    if (!(span >= 4 * focal)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the lens cannot focus at %g m: its nearest is %.3g m from the film",
                         design->focus_distance * LENS_UNIT, (4 * focal + gap) * LENS_UNIT);
    }
    *back = rear + 2 * focal / (1 + sqrt(1 - 4 * focal / span));
    return *back > LENS_TOUCH ||
           error_set(error, STATUS_BAD_INPUT, "the lens forms no image behind its last surface");
}

static void surfaces_place(const LensDesign *design, double back, Lens *lens) {
    lens->surface_count = design->row_count;
    double z = back;
    for (uint32_t i = 0; i < design->row_count; i++) {
        const uint32_t index = design->row_count - 1 - i;
        const LensRow *row = &design->rows[index];
        z += i > 0 ? row->thickness : 0;
        lens->surfaces[i] = (LensSurface){(float)z, (float)-row_curvature(row),
                                          (float)(row->index / index_before(design, index)),
                                          (float)(row->diameter / 2)};
    }
}

/* A point of the film on +x. */
typedef struct FilmSite {
    const Lens *lens;
    float x;
} FilmSite;

typedef float RayCost(FilmSite site, Vec2 rear);

static float ray_tightness(FilmSite site, Vec2 rear) {
    return lens_trace(site.lens, vec2(site.x, 0.0f), rear).tightness;
}

static float ray_stop_height(FilmSite site, Vec2 rear) {
    return fabsf(lens_trace(site.lens, vec2(site.x, 0.0f), rear).at_stop.x);
}

/* Along the x axis, where `cost` has one valley. `best` lies within `reach` of its bottom. */
static float cost_minimize(RayCost *cost, FilmSite site, float best, float reach) {
    float least = cost(site, vec2(best, 0.0f));
    for (int i = 0; i < 2 * SEARCH_STEPS; i++) {
        reach *= i % 2 == 0 ? 0.5f : -1.0f;
        const float tried = cost(site, vec2(best + reach, 0.0f));
        best += tried < least ? reach : 0.0f;
        least = min_float(tried, least);
    }
    return best;
}

/* How many times `step` one can go from (`from`, 0) within the pupil, up to `most`. */
static float pupil_extent(FilmSite site, float from, Vec2 step, float most, int halvings) {
    float low = 0.0f, high = most;
    for (int i = 0; i < halvings; i++) {
        const float middle = 0.5f * (low + high);
        const Vec2 rear = vec2(fmaf(middle, step.x, from), middle * step.y);
        *(ray_tightness(site, rear) <= 1.0f ? &low : &high) = middle;
    }
    return 0.5f * (low + high);
}

/* Every rim is a near-ellipse on the rear plane, so what they leave is taken to be convex. */
typedef struct PupilOutline {
    float centre, chief, area;
    Vec2 half_axes;
    Vec2 points[OUTLINE_POINTS]; /* Only if it has an area. */
} PupilOutline;

/* `guess` is the centre if no ray gets through the glass at all. */
static PupilOutline outline_find(FilmSite site, float guess) {
    const float reach = REAR_REACH * site.lens->surfaces[0].rim;
    float inside = guess, least = ray_tightness(site, vec2(guess, 0.0f));
    for (int i = 0; i <= SCAN_POINTS && least > 1.0f; i++) {
        const float x = reach * ((float)(2 * i) / SCAN_POINTS - 1.0f);
        const float tightness = ray_tightness(site, vec2(x, 0.0f));
        inside = tightness < least ? x : inside;
        least = min_float(tightness, least);
    }
    inside = cost_minimize(ray_tightness, site, inside, 4.0f * reach / SCAN_POINTS);
    PupilOutline outline = {.centre = inside, .chief = inside};
    if (ray_tightness(site, vec2(inside, 0.0f)) > 1.0f) {
        return outline;
    }
    const float left = pupil_extent(site, inside, vec2(-1.0f, 0.0f), 2.0f * reach, SEARCH_STEPS);
    const float right = pupil_extent(site, inside, vec2(1.0f, 0.0f), 2.0f * reach, SEARCH_STEPS);
    const float centre = outline.centre = inside + 0.5f * (right - left);
    const Vec2 half = outline.half_axes = vec2(
        0.5f * (left + right), pupil_extent(site, centre, vec2(0.0f, 1.0f), reach, SEARCH_STEPS));
    outline.chief = cost_minimize(ray_stop_height, site, centre, half.x);
    for (int i = 0; i < OUTLINE_POINTS; i++) {
        const float angle = PI * ((float)i + 0.5f) / OUTLINE_POINTS;
        const Vec2 step = vec2(half.x * cosf(angle), half.y * sinf(angle));
        const float extent = pupil_extent(site, centre, step, OUTLINE_REACH, OUTLINE_STEPS);
        outline.points[i] = vec2(fmaf(extent, step.x, centre), extent * step.y);
        outline.area += half.x * half.y * square(extent) * (PI / OUTLINE_POINTS);
    }
    return outline;
}

/* From the outlines at its inner edge, its middle and its outer edge. */
static PupilRing ring_enclose(const PupilOutline outlines[3]) {
    const PupilOutline *inner = &outlines[0], *outer = &outlines[2];
    Vec2 half = vec2(FLT_MIN, FLT_MIN);
    for (int i = 0; i < 3; i++) {
        half = vec2(max_float(outlines[i].half_axes.x, half.x),
                    max_float(outlines[i].half_axes.y, half.y));
    }
    float scale = 1.0f;
    for (int i = 0; i < 3; i++) {
        const float centre = lerp_float(inner->centre, outer->centre, 0.5f * (float)i);
        for (int k = 0; k < OUTLINE_POINTS && outlines[i].area > 0.0f; k++) {
            const Vec2 point = outlines[i].points[k];
            scale = max_float(hypotf((point.x - centre) / half.x, point.y / half.y), scale);
        }
    }
    return (PupilRing){vec2(inner->centre, outer->centre), vec2(inner->area, outer->area),
                       vec2(inner->chief, outer->chief), ELLIPSE_MARGIN * scale * half.x,
                       ELLIPSE_MARGIN * scale * half.y};
}

static void rings_find(double film_diagonal, Lens *lens) {
    lens->rings_per_length = (float)(PUPIL_RINGS / (FILM_REACH * film_diagonal));
    PupilOutline outlines[3] = {[2] = outline_find((FilmSite){lens, 0.0f}, 0.0f)};
    for (int ring = 0; ring < PUPIL_RINGS; ring++) {
        outlines[0] = outlines[2];
        for (int i = 1; i < 3; i++) {
            const float x = ((float)ring + 0.5f * (float)i) / lens->rings_per_length;
            outlines[i] = outline_find((FilmSite){lens, x}, outlines[i - 1].centre);
        }
        lens->rings[ring] = ring_enclose(outlines);
    }
}

bool lens_prepare(const LensDesign *design, Lens *lens, LensFigures *figures, Error *error) {
    double length = 0, back = 0;
    for (uint32_t i = 0; i + 1 < design->row_count; i++) {
        length += design->rows[i].thickness;
    }
    if (!lens_focus(design, length, &back, error)) {
        return false;
    }
    const uint32_t stop = stop_find(design);
    surfaces_place(design, back, lens);
    lens->stop = design->row_count - 1 - stop;
    rings_find(design->film_diagonal, lens);

    /* The ray of slope 1 through the middle of the stop, or else through the nodal points. */
    const RayTransfer whole = transfer_through(design, design->row_count - 1);
    const RayTransfer front = transfer_through(design, stop);
    const double height =
        fabs(front.a) > TELECENTRIC ? -front.b / front.a : (1 - whole.d) / whole.c;
    const double area = lens->rings[0].area.x;
    *figures = (LensFigures){
        .focal_length = whole.a * height + whole.b + back * (whole.c * height + whole.d),
        .pupil_distance = back + length + height,
        .transmission = M_PI * area / (area + M_PI * back * back),
    };
    lens->film_scale = (float)-figures->focal_length;
    lens->gain = (float)(1 / (figures->transmission * back * back));
    return (isnormal(lens->gain) && isnormal(lens->film_scale) && figures->focal_length > 0) ||
           error_set(error, STATUS_BAD_INPUT,
                     "the lens forms no image: no light reaches the middle of the film");
}
