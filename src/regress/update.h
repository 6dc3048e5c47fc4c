/* Makes references. */
#pragma once

#include "base/output_guard.h"
#include "regress/suite.h"

/* Renders the references of the cases that `selected` marks, which must be their owners. No
 * reference is replaced unless all were rendered and written. `guard` holds the inputs. */
bool update_references(const Suite *suite, const bool *selected, OutputGuard *guard, bool quiet,
                       Error *error);

/* A shell command that makes the case's reference, for the caller to free. An exact one is made on
 * the kind of device that the case ran on. */
char *update_command_for(const Suite *suite, const Case *test, TesseraDeviceKind device,
                         Error *error);
