/* The directives that need no header of their own, by the file that carries them out. */
#pragma once

#include "import/pbrt/reader.h"

/* camera.c. `camera_add_default` gives what pbrt uses for a scene with no Camera. */
DirectiveAction read_camera, camera_add_default;

#define DEFAULT_FILM_DIAGONAL 35.0f /* In millimetres. */

/* film.c. `film_expose` sets the exposure, once both the camera and the film are known. */
DirectiveAction read_film, read_pixel_filter, film_expose;

/* methods.c */
DirectiveAction read_sampler, read_integrator, read_accelerator, read_option;

/* lights.c, media.c and shapes.c */
DirectiveAction read_light, read_area_light;
DirectiveAction read_make_named_medium, read_medium_interface;
DirectiveAction read_shape;

/* light_scaling.c. Call it once meshes and images are loaded. */
void lights_scale(PbrtReader *reader);

/* beam_maps.c and bump_levels.c. Call them once the scene's textures are final. */
void beam_maps_make(PbrtReader *reader);
void bump_levels_make(PbrtReader *reader);
