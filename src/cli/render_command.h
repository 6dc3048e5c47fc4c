/* `render`, which tessera and tessera-mpi share. */
#pragma once

#include "cli/command.h"
#include "render/render.h"

/* The options that `line` gives, over the defaults. */
bool render_command_read_options(const CommandLine *line, RenderOptions *options, Error *error);

/* The process must end soon after: it leaves its memory and the device to the system. */
bool render_command_run(const char *scene_path, RenderOptions options, const Cluster *cluster,
                        Error *error);
