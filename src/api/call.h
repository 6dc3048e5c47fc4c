/* What every public function does on its way in and out:
 *
 *     ApiCall call = api_enter(context, error);
 *     const bool done = do_it(..., &call.error);
 *     return api_leave(&call, done);
 */
#pragma once

#include <locale.h>

#include "base/parallel.h"

/* In between, the thread has the C locale, and runs its loops on the context's workers. */
typedef struct ApiCall {
    Error error;
    TesseraError *callers_error;
    Workers *callers_workers;
    locale_t callers_locale;
} ApiCall;

ApiCall api_enter(const TesseraContext *context, TesseraError *error);

/* Returns `succeeded`. */
bool api_leave(ApiCall *call, bool succeeded);

/* The same, for a function that returns a pointer or NULL. */
void *api_leave_with(ApiCall *call, void *result);

/* Copies a caller's descriptor of any release, or NULL, into one of this release. */
#define api_read_desc(given, desc, error) api_read_sized(given, desc, sizeof *(desc), error)
bool api_read_sized(const void *given, void *desc, size_t size, Error *error);
