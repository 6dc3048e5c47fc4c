/* Things that move while the shutter is open.
 *
 * A shape is read as it stands at the start. At the end, each run of shapes that move alike becomes
 * an object, so that only instances and the camera move in a scene. */
#pragma once

#include "import/pbrt/reader.h"

DirectiveAction read_transform_times;

/* For the shape, or the instance, that was added last. */
void motions_note_shape(PbrtReader *reader, Statement *statement);
void motions_note_instance(PbrtReader *reader, Statement *statement);

/* Sets the camera's motion, and puts it where it is at mid-shutter. */
void motions_set_camera(PbrtReader *reader, Statement *statement, const Transforms *to_world,
                        SceneCamera *camera);

/* Stages: before `far_scene_place`, and after it. */
void motions_group(PbrtReader *reader);
void motions_place(PbrtReader *reader);

void motion_drafts_free(MotionDrafts *drafts);
