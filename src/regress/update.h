/* Makes references. */
#pragma once

#include "regress/suite.h"

/* Renders the reference of each case that `selected` marks, with its owner's options. No reference
 * is replaced unless all were rendered and written. */
bool update_references(const Suite *suite, const bool *selected, bool quiet, Error *error);

/* A shell command that makes the case's reference, for the caller to free. An exact one is made on
 * the kind of device that the case ran on. */
char *update_command_for(const Suite *suite, const Case *test, DeviceKind device, Error *error);
