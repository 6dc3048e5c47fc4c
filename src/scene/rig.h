/* A tree of nodes, and what hangs on it. A pose of the nodes says where a scene's shapes,
 * instances, cameras and lights stand, and how its meshes are morphed and skinned. */
#pragma once

#include "math/matrix.h"
#include "scene/deformer.h"

/* Scales, then turns, then moves. The rotation is a quaternion (x, y, z, w) of any length. */
typedef struct TransformParts {
    double translation[3], rotation[4], scale[3];
} TransformParts;

TransformParts transform_parts_identity(void);

/* Drops any shear. */
TransformParts transform_parts_from_matrix(const Matrix *matrix);

typedef struct RigNode {
    union {
        TransformParts parts;
        Matrix matrix;
    };
    bool has_matrix;                     /* Then no animation moves it. */
    uint32_t parent;                     /* An earlier node, or NO_INDEX. */
    uint32_t first_weight, weight_count; /* Of morph targets, in its pose's `weights`. */
} RigNode;

/* Into the space of its parent. */
Matrix rig_node_matrix(const RigNode *node);

typedef struct RigPose {
    ARRAY(RigNode) nodes;
    ARRAY(double) weights;
} RigPose;

void rig_pose_free(RigPose *pose);

/* Gives each node its map to a world whose zero is at `origin`. */
bool rig_pose_to_world(const RigPose *pose, const double origin[3], Matrix *to_world, Error *error);

typedef struct RigShape {
    Shape shape;
    uint32_t node;   /* NO_INDEX for a shape of an object, which keeps its own transform. */
    bool is_skinned; /* Then its joints place it, and its node only says which side is out. */
} RigShape;

typedef struct RigInstance {
    uint32_t node, object, label;
} RigInstance;

typedef struct Joint {
    Matrix inverse_bind;
    uint32_t node;
} Joint;

struct Rig {
    RigPose rest;
    ARRAY(RigShape) shapes;
    ARRAY(RigInstance) instances;
    ARRAY(uint32_t) camera_nodes, source_nodes; /* For the scene's first cameras and lights. */
    ARRAY(Joint) joints;
    ARRAY(Deformer) deformers;
    size_t shapes_at_rest, instances_at_rest; /* How many of the scene's own the rig gave it. */
};

/* Accepts NULL. */
void rig_free(Rig *rig);

/* Adds the shapes and instances that the pose leaves any area, moves the scene's cameras and
 * lights, and deforms its meshes, which must be in their bind poses. */
bool rig_place(const Rig *rig, const RigPose *pose, Scene *scene, Error *error);

/* An importer's last step: places the scene's rig at rest, and drops it unless it is animated. */
bool scene_settle_rig(Scene *scene, Error *error);
