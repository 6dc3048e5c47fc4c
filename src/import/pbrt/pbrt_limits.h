/* Limits of pbrt files, besides those of scene/scene_limits.h. */
#pragma once

enum {
    LIMIT_INCLUDE_DEPTH = 64,
    LIMIT_INCLUDES = 100000,
    /* Of files that were read before: a few small ones could make any amount of work. */
    LIMIT_REPEATED_MEBIBYTES = 2048,
    LIMIT_REPEATED_DIRECTIVES = 10000000,
    LIMIT_BLOCK_DEPTH = 10000,
    LIMIT_STRING_BYTES = 4096,
    LIMIT_PARAMETERS = 256, /* Of one directive; and of all Attribute directives in force. */
    LIMIT_MATERIALS = 1000000,
    LIMIT_MIX_NESTING = 16,
    LIMIT_SUBDIVISION_LEVELS = 13,
    LIMIT_FILTER_RADIUS = 64,
    LIMIT_APERTURE_SIDE = 4096,
    LIMIT_OCTAVES = 64,
    LIMIT_PORTALS = 1024, /* A sample of a sky looks at all of its own. */
};
