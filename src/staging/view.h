/* A placed world and a camera: all that a frame needs of a scene. */
#pragma once

#include "compile/world.h"

/* What tells one view's samples from another's, for checkpoints and clusters. */
typedef struct ViewIdentity {
    bool has_files;                 /* The scene is from files whose digests were taken. */
    uint64_t files, format_1_files; /* Of the scene's and the environment's. */
    /* The stream of bytes that format 1 took of the camera and the surroundings. */
    uint8_t format_1_options[128];
    size_t format_1_size;
    uint64_t later_options; /* Of every choice that format 1 lacked; 0 if none was made. */
} ViewIdentity;

/* A plain value, but for `placed`, which its owner releases. */
typedef struct View {
    PlacedWorld placed;
    SceneCamera camera; /* With no name. */
    /* Into the world of poses and layers: a turn or a mirror, and the unit of depth. */
    Affine normals_to_pose;
    float depth_to_pose;
    Vec3 origin; /* The world's, in the coordinates that users see. */
    ViewIdentity identity;
    size_t material_count;
    SceneSettings settings; /* With the frame's size. */
    bool is_model;
    bool is_studio_lit;  /* At the strength that needs no exposure. */
    bool is_lit_by_file; /* By the scene's own point, spot or distant lights. */
    bool has_shadow_floor;
    bool has_blur; /* From motion, or from a lens of glass. */
    bool has_volumes;
} View;

/* The part of the frame that the scene asks for. It may be empty. */
Rect settings_crop(const SceneSettings *settings);
