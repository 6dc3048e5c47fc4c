/* A film in host memory. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "kernel/film/film_types.h"

/* Empty. On failure there is nothing to free. */
bool host_film_create(Rect area, bool with_guides, Film *film, Error *error);
void host_film_free(Film *film);

size_t host_film_pixels(const Film *film);
