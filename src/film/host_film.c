#include "film/host_film.h"

#include "base/memory.h"

size_t host_film_pixels(const Film *film) {
    return (size_t)film->area.width * (size_t)film->area.height;
}

bool host_film_create(Rect area, bool with_guides, Film *film, Error *error) {
    *film = (Film){.area = area};
    film->light = memory_zeroed(host_film_pixels(film), sizeof *film->light, error);
    if (film->light && with_guides) {
        film->guides = memory_zeroed(host_film_pixels(film), sizeof *film->guides, error);
        if (!film->guides) {
            host_film_free(film);
        }
    }
    return film->light != NULL;
}

void host_film_free(Film *film) {
    free(film->light);
    free(film->guides);
    *film = (Film){0};
}
