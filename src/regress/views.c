#include "regress/views.h"

#include "image/heat_map.h"
#include "image/image_file.h"

const char *view_name(ReportView view) {
    static const char *const names[VIEW_COUNT] = {"new", "reference", "difference"};
    return names[view];
}

char *view_path(const char *folder, size_t number, ReportView view, Error *error) {
    return string_format(error, "%s/" VIEW_FILE_FORMAT, folder, number, view_name(view));
}

static bool save_picture(const char *path, const StoredImage *image, Display display,
                         Error *error) {
    const ImageExtras extras = {.display =
                                    image->storage == STORAGE_FLOAT ? display : (Display){0}};
    Image linear;
    const bool ok = stored_image_to_linear(image, &linear, error) &&
                    image_file_write(path, &linear, &extras, error);
    image_free(&linear);
    return ok;
}

bool view_save(const char *folder, size_t number, ReportView view, const StoredImage *image,
               Display display, Error *error) {
    char *path = view_path(folder, number, view, error);
    const Image errors = {image->width, image->height, 1, image->values};
    const bool ok = path && (view == VIEW_DIFFERENCE ? heat_map_write(path, &errors, error)
                                                     : save_picture(path, image, display, error));
    free(path);
    return ok;
}
