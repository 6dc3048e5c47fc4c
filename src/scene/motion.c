#include "scene/motion.h"

#define POLAR_TOLERANCE 1e-14
#define HALF_TURN_TOLERANCE 1e-12
#define SWEEP_STEP 0.1f /* Radians. The arc then strays from its chords by 1/800 of its radius. */
#define SWEEP_ROUNDING 0x1p-20f
#define MOST_PACE 1e30

enum {
    POLAR_MOST_STEPS = 100
};

static Matrix linear_part(Matrix matrix) {
    matrix.m[0][3] = matrix.m[1][3] = matrix.m[2][3] = 0;
    return matrix;
}

static Matrix transposed(Matrix matrix) {
    Matrix result = {0};
    for (int i = 0; i < 9; i++) {
        result.m[i / 3][i % 3] = matrix.m[i % 3][i / 3];
    }
    return result;
}

static Matrix weighted_sum(Matrix a, double a_weight, Matrix b, double b_weight) {
    for (int i = 0; i < 12; i++) {
        a.m[i / 4][i % 4] = a_weight * a.m[i / 4][i % 4] + b_weight * b.m[i / 4][i % 4];
    }
    return a;
}

static double largest_entry(Matrix matrix) {
    double largest = 0;
    for (int i = 0; i < 9; i++) {
        largest = fmax(largest, fabs(matrix.m[i / 3][i % 3]));
    }
    return largest;
}

/* The orthogonal factor, by Newton's method as scaled in Higham 1986, Computing the Polar
 * Decomposition. False if `matrix` is singular. */
static bool polar_factor(Matrix matrix, Matrix *factor) {
    *factor = linear_part(matrix);
    for (int step = 0; step < POLAR_MOST_STEPS; step++) {
        Matrix inverse;
        if (!matrix_invert(*factor, &inverse)) {
            return false;
        }
        const double balance = sqrt(largest_entry(inverse) / largest_entry(*factor));
        const Matrix before = *factor;
        *factor = weighted_sum(before, 0.5 * balance, transposed(inverse), 0.5 / balance);
        if (largest_entry(weighted_sum(*factor, 1, before, -1)) < POLAR_TOLERANCE) {
            break;
        }
    }
    return true;
}

/* Of any length, and with its real part last. It is read from the row that is least rounded. */
static void rotation_quaternion(Matrix rotation, double quaternion[4]) {
    const double trace = rotation.m[0][0] + rotation.m[1][1] + rotation.m[2][2];
    double products[4][4] = {[3][3] = 1 + trace};
    int best = 3;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        products[i][i] = 1 + 2 * rotation.m[i][i] - trace;
        products[j][k] = products[k][j] = rotation.m[k][j] + rotation.m[j][k];
        products[i][3] = products[3][i] = rotation.m[k][j] - rotation.m[j][k];
        best = products[i][i] > products[best][best] ? i : best;
    }
    memcpy(quaternion, products[best], sizeof products[best]);
}

/* Sets the motion's turn, and returns it. */
static Matrix turn_find(const Matrix ends[2], Motion *motion) {
    Matrix first, last;
    motion->axis = vec3(0.0f, 0.0f, 1.0f);
    if (!polar_factor(ends[0], &first) || !polar_factor(ends[1], &last)) {
        return matrix_identity();
    }
    const Matrix turn = matrix_multiply(last, transposed(first));
    const Affine rounded = matrix_to_affine(turn);
    double q[4];
    rotation_quaternion(turn, q);
    const double length = hypot(hypot(q[0], q[1]), q[2]);
    if (affine_determinant(&rounded) < 0.0f || length < POLAR_TOLERANCE) {
        return matrix_identity();
    }
    /* A half turn has no shorter arc. pbrt's pi rounds up where ours rounds down, so it takes the
     * other one. */
    const bool is_half_turn = fabs(q[3]) < HALF_TURN_TOLERANCE;
    const double scale = ((q[3] < 0) != is_half_turn ? -1 : 1) / length;
    motion->axis = vec3((float)(scale * q[0]), (float)(scale * q[1]), (float)(scale * q[2]));
    motion->angle = (float)(2 * atan2(length, fabs(q[3])));
    return turn;
}

Motion motion_between(const Matrix ends[2], MotionTimes times, const double pivot[3],
                      const double origin[3]) {
    const double exposure = times.close - times.open;
    Motion motion = {
        .delay = (float)fmin(fmax((times.start - times.open) / exposure, -FLT_MAX), FLT_MAX),
        .pace = (float)fmin(exposure / fmax(times.end - times.start, DBL_MIN), MOST_PACE),
    };
    const Matrix turn = turn_find(ends, &motion);
    const Matrix from_pivot = matrix_translation(pivot[0], pivot[1], pivot[2]);
    const Matrix arms[2] = {
        matrix_multiply(linear_part(ends[0]), from_pivot),
        matrix_multiply(matrix_multiply(transposed(turn), linear_part(ends[1])), from_pivot)};
    Matrix unturned[2] = {arms[0], arms[1]};
    for (int i = 0; i < 6; i++) {
        unturned[i / 3].m[i % 3][3] += ends[i / 3].m[i % 3][3] - origin[i % 3];
    }
    motion.start = matrix_to_affine(unturned[0]);
    motion.change = matrix_to_affine(weighted_sum(unturned[1], 1, unturned[0], -1));
    motion.arm = matrix_to_affine(arms[0]).origin;
    motion.arm_change = matrix_to_affine(weighted_sum(arms[1], 1, arms[0], -1)).origin;
    return motion;
}

static float affine_total(const Affine *m) {
    const Vec3 columns = vec3_add(vec3_add(m->x, m->y), vec3_add(m->z, m->origin));
    return columns.x + columns.y + columns.z;
}

bool motion_is_finite(const Motion *motion) {
    const Affine first = motion_at_progress(motion, 0.0f), last = motion_at_progress(motion, 1.0f);
    return isfinite(affine_total(&first) + affine_total(&last));
}

/* No less than the length of `m`'s image of any vector within `reach` on each axis. */
static float vector_reach(const Affine *m, Vec3 reach) {
    return vec3_length(vec3_combine(vec3_abs(m->x), vec3_abs(m->y), vec3_abs(m->z), reach));
}

/* Boxes at even steps, widened by how far a point can stray from the chord between two: an eighth
 * of its acceleration times the step squared. */
static Bounds own_sweep(const Motion *motion, Bounds box) {
    const float first = motion_progress(motion, 0.0f), last = motion_progress(motion, 1.0f);
    const int steps = 1 + (int)(motion->angle * (last - first) / SWEEP_STEP);
    Bounds swept = bounds_empty();
    for (int i = 0; i <= steps; i++) {
        const Affine placed =
            motion_at_progress(motion, lerp_float(first, last, (float)i / (float)steps));
        swept = bounds_union(swept, affine_bounds(&placed, box));
    }
    const Vec3 reach = vec3_max(vec3_abs(box.low), vec3_abs(box.high));
    const float angle = motion->angle;
    const float growth = vector_reach(&motion->change, reach) + vec3_length(motion->arm_change);
    const float extent = vector_reach(&motion->start, reach) + vector_reach(&motion->change, reach);
    const float radius = vector_reach(&motion->start, reach) + vec3_length(motion->arm) + growth;
    const float stray =
        angle * fmaf(angle, radius, 2.0f * growth) * square((last - first) / (float)steps) / 8.0f;
    const float terms = extent + angle * radius + vec3_length(motion->start.origin) +
                        vec3_length(motion->change.origin);
    const float margin = fmaf(terms, SWEEP_ROUNDING, stray);
    const Vec3 margins = vec3(margin, margin, margin);
    return (Bounds){vec3_sub(swept.low, margins), vec3_add(swept.high, margins)};
}

Bounds motion_sweep(const Motion *motion, Bounds box) {
    if (motion->inner_distance != 0 && !bounds_is_empty(box)) {
        box = own_sweep(motion - motion->inner_distance, box);
    }
    return bounds_is_empty(box) ? box : own_sweep(motion, box);
}
