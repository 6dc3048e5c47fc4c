#include "api/call.h"

#include <string.h>
#include <sys/param.h>

#include "api/context.h"

enum {
    LARGEST_DESCRIPTOR = 4096 /* A size past this was never set. */
};

ApiCall api_enter(const TesseraContext *context, TesseraError *error) {
    return (ApiCall){.callers_error = error,
                     .callers_workers = workers_enter(context->workers),
                     .callers_locale = uselocale(context->plain_locale)};
}

bool api_leave(ApiCall *call, bool succeeded) {
    uselocale(call->callers_locale);
    workers_enter(call->callers_workers);
    if (!succeeded && call->callers_error) {
        *call->callers_error = call->error;
    }
    return succeeded;
}

void *api_leave_with(ApiCall *call, void *result) {
    return api_leave(call, result != NULL) ? result : NULL;
}

bool api_read_sized(const void *given, void *desc, size_t size, Error *error) {
    memset(desc, 0, size);
    if (!given) {
        return true;
    }
    const size_t given_size = *(const size_t *)given;
    if (given_size < sizeof given_size || given_size > LARGEST_DESCRIPTOR) {
        return error_in_field(error, "size", "a descriptor must start with its own size");
    }
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i] != 0) {
            return error_in_field(error, "size",
                                  "a descriptor sets a field of a later release than this library");
        }
    }
    memcpy(desc, given, MIN(given_size, size));
    return true;
}
