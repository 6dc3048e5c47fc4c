/* A film's memory: one block, with its light first and then each optional plane that it has. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "kernel/film/film_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A set of optional planes, such as FILM_GUIDES. */
typedef uint32_t FilmPlanes;

#define FILM_PLANE_ROW(NAME, field, Type) FILM_ROW_OF_##NAME,
#define FILM_PLANE_BIT(NAME, field, Type) FILM_##NAME = 1 << FILM_ROW_OF_##NAME,
enum {
    FILM_OPTIONAL_PLANES(FILM_PLANE_ROW)
};
enum {
    FILM_OPTIONAL_PLANES(FILM_PLANE_BIT)
};
#undef FILM_PLANE_ROW
#undef FILM_PLANE_BIT

size_t film_bytes_for(Rect area, FilmPlanes planes);

/* `memory` may be on any device. */
Film film_lay_out(void *memory, Rect area, FilmPlanes planes);

/* Of a film that was laid out. Its block starts at `light`. */
FilmPlanes film_planes(const Film *film);
size_t film_bytes(const Film *film);

/* Empty, in host memory. On failure there is nothing to free. */
bool host_film_create(Rect area, FilmPlanes planes, Film *film, Error *error);
void host_film_free(Film *film);

#ifdef __cplusplus
}
#endif
