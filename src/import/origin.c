#include "import/origin.h"

#include <float.h>
#include <math.h>

/* Distances, in units of the scene's reach. */
#define FAR_RATIO 1024.0 /* Floats then resolve less than 1/8,000 of it. */
/* A survey or a town has fine detail, however wide it is. */
#define SURVEY_RATIO 8.0
#define SURVEY_DISTANCE 32768.0 /* In the file's units. */

bool origin_choose(const double centre[3], double reach, double origin[3]) {
    const double distance = fmax(fabs(centre[0]), fmax(fabs(centre[1]), fabs(centre[2])));
    const double ratio = distance > SURVEY_DISTANCE ? SURVEY_RATIO : FAR_RATIO;
    if (!(distance > ratio * reach && distance <= FLT_MAX && reach >= 0)) {
        return false;
    }
    /* A multiple of a power of two is subtracted exactly, and prints shortly. */
    const double step = ldexp(1, ilogb(fmax(reach, fmax(distance * FLT_EPSILON, FLT_MIN))));
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = step * round(centre[axis] / step) + 0.0;
    }
    return true;
}

void positions_rebase(Vec3 *positions, const Vec3 *remainders, size_t count,
                      const double pivot[3]) {
    for (size_t i = 0; i < count; i++) {
        const Vec3 rest = remainders ? remainders[i] : vec3(0, 0, 0);
        positions[i] = vec3((float)(positions[i].x - pivot[0] + rest.x),
                            (float)(positions[i].y - pivot[1] + rest.y),
                            (float)(positions[i].z - pivot[2] + rest.z));
    }
}
