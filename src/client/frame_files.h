/* The files of a scene's frames: images, layers and poses. */
#pragma once

#include "base/output_guard.h"
#include "client/job_options.h"

typedef struct FrameFiles {
    const JobOptions *options; /* Its images, layers, formats and checkpoint. */
    const char *folder;        /* Before each name, and taken as it is. Or NULL. */
    const TesseraSequence *sequence;
} FrameFiles;

/* Refuses what no scene can mend, before one is read: a format that is not known, or --aov with no
 * EXR. */
bool frame_files_check_formats(const JobOptions *options, Error *error);

/* `pattern` with the frame's {view}, {time} and {frame}, for the caller to free. Frames are
 * numbered through the views of one time, and then of the next. */
char *frame_files_name(const FrameFiles *files, const char *pattern, size_t frame, Error *error);

/* Adds those of every frame to `guard`. Frames that would share a name are refused. */
bool frame_files_guard(const FrameFiles *files, OutputGuard *guard, Error *error);

/* Fails as writing the first frame's files would. */
bool frame_files_probe(const FrameFiles *files, Error *error);

/* Writes the images and layers of one frame. */
bool frame_files_write(const FrameFiles *files, size_t number, TesseraFrame *frame, Error *error);

/* `note` is JSON, or NULL. */
bool frame_files_write_poses(const FrameFiles *files, const char *path, const char *note,
                             Error *error);

/* Adds the files that the options name as inputs: the environment and the poses of --views. */
bool job_inputs_guard(const JobOptions *options, OutputGuard *guard, Error *error);
