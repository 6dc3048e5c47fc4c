#include "pipeline/view_silhouette.h"

#include <limits.h>

#include "math/matrix.h"

#define COVER_SLACK 2.0 /* Pixels, for the rounding of rays. */

/* A range of raster positions on each axis. */
typedef struct RasterBounds {
    double low[2], high[2];
} RasterBounds;

/* False if the point is not in front of a perspective camera. */
static bool raster_include(RasterBounds *bounds, const Camera *camera, const Matrix *to_camera,
                           Vec3 point) {
    double local[3];
    for (int i = 0; i < 3; i++) {
        const double *row = to_camera->m[i];
        local[i] = row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
    }
    const double depth = camera->projection == PROJECTION_PERSPECTIVE ? local[2] : 1;
    const double raster[2] = {(local[0] / depth - camera->screen_corner.x) / camera->screen_step.x,
                              (local[1] / depth - camera->screen_corner.y) / camera->screen_step.y};
    for (int axis = 0; axis < 2; axis++) {
        bounds->low[axis] = fmin(bounds->low[axis], raster[axis]);
        bounds->high[axis] = fmax(bounds->high[axis], raster[axis]);
    }
    return depth > 0 && isfinite(raster[0] + raster[1]);
}

static int pixel_within(double position, int length) {
    return (int)fmin(fmax(position, 0), length);
}

/* The pixels whose rays may meet `box`. False if they have no bounds. */
static bool box_pixels(const View *view, const Camera *camera, const Matrix *to_camera, Bounds box,
                       Rect *pixels) {
    RasterBounds bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (int corner = 0; corner < 8; corner++) {
        const Vec3 point =
            vec3(corner & 1 ? box.high.x : box.low.x, corner & 2 ? box.high.y : box.low.y,
                 corner & 4 ? box.high.z : box.low.z);
        if (!raster_include(&bounds, camera, to_camera, point)) {
            return false;
        }
    }
    const SceneSettings *settings = &view->settings;
    const double margin = fmaxf(settings->filter.radius.x, settings->filter.radius.y) + COVER_SLACK;
    const int left = pixel_within(bounds.low[0] - margin, settings->width);
    const int top = pixel_within(bounds.low[1] - margin, settings->height);
    *pixels = (Rect){left, top, pixel_within(bounds.high[0] + margin, settings->width) - left,
                     pixel_within(bounds.high[1] + margin, settings->height) - top};
    return true;
}

static Rect enclose(const Rect *rects, size_t count) {
    int left = INT_MAX, top = INT_MAX, right = 0, bottom = 0;
    for (const Rect *rect = rects; rect < rects + count; rect++) {
        left = MIN(left, rect->x);
        top = MIN(top, rect->y);
        right = MAX(right, rect->x + rect->width);
        bottom = MAX(bottom, rect->y + rect->height);
    }
    return count > 0 ? (Rect){left, top, right - left, bottom - top} : (Rect){0};
}

/* Clears or sets the gaps of every cell that `rect` touches. It lies within the bounds. */
static void mark_cells(Silhouette *silhouette, Rect rect, bool are_gaps) {
    const int side = silhouette_cell_side(silhouette);
    const int x = rect.x - silhouette->bounds.x, y = rect.y - silhouette->bounds.y;
    const int first = x / side, last = (x + rect.width - 1) / side;
    const uint64_t cells = UINT64_MAX << first & UINT64_MAX >> (SILHOUETTE_CELLS - 1 - last);
    for (int row = y / side; row <= (y + rect.height - 1) / side; row++) {
        silhouette->gaps[row] = are_gaps ? cells : silhouette->gaps[row] & ~cells;
    }
}

Silhouette view_silhouette(const View *view, const TraceSettings *trace) {
    const Camera *camera = &trace->camera;
    const Silhouette whole = {.bounds = {0, 0, view->settings.width, view->settings.height}};
    const bool is_flat = camera->projection == PROJECTION_PERSPECTIVE ||
                         camera->projection == PROJECTION_ORTHOGRAPHIC;
    Matrix to_camera;
    const bool is_sharp = camera->lens_radius <= 0 && !camera->has_lens && camera->motion == 0;
    if (!is_flat || !is_sharp || trace->filters_background || camera->medium != NO_INDEX ||
        !matrix_invert(matrix_from_affine(&camera->to_world), &to_camera)) {
        return whole;
    }
    Bounds boxes[COVER_MOST_BOXES];
    Rect seen[COVER_MOST_BOXES];
    const size_t box_count = placed_world_cover(&view->placed, boxes);
    size_t count = 0;
    for (size_t i = 0; i < box_count; i++) {
        if (!box_pixels(view, camera, &to_camera, boxes[i], &seen[count])) {
            return whole;
        }
        count += rect_pixels(seen[count]) > 0;
    }
    Silhouette silhouette = {.bounds = enclose(seen, count)};
    if (count > 0) {
        mark_cells(&silhouette, silhouette.bounds, true);
    }
    for (size_t i = 0; i < count; i++) {
        mark_cells(&silhouette, seen[i], false);
    }
    return silhouette;
}
