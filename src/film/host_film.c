#include "film/host_film.h"

#include "base/memory.h"

size_t film_bytes_for(Rect area, FilmPlanes planes) {
    size_t pixel_bytes = sizeof(FilmLight);
#define ADD_SIZE(NAME, field, Type) pixel_bytes += planes & FILM_##NAME ? sizeof(Type) : 0;
    FILM_OPTIONAL_PLANES(ADD_SIZE)
    return rect_pixels(area) * pixel_bytes;
}

Film film_lay_out(void *memory, Rect area, FilmPlanes planes) {
    Film film = {.light = memory, .area = area};
#define PLACE(NAME, field, Type)                                                                   \
    if (planes & FILM_##NAME) {                                                                    \
        film.field = (void *)((char *)memory + film_bytes(&film));                                 \
    }
    FILM_OPTIONAL_PLANES(PLACE)
    return film;
}

FilmPlanes film_planes(const Film *film) {
    FilmPlanes planes = 0;
#define ADD_BIT(NAME, field, Type) planes |= film->field ? FILM_##NAME : 0;
    FILM_OPTIONAL_PLANES(ADD_BIT)
    return planes;
}

size_t film_bytes(const Film *film) {
    return film_bytes_for(film->area, film_planes(film));
}

bool host_film_create(Rect area, FilmPlanes planes, Film *film, Error *error) {
    void *memory = memory_zeroed(film_bytes_for(area, planes), 1, error);
    *film = memory ? film_lay_out(memory, area, planes) : (Film){0};
    return memory != NULL;
}

void host_film_free(Film *film) {
    free(film->light);
    *film = (Film){0};
}
