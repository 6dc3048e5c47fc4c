/* Follows a path part by part, as the system would. Unlike `realpath`, it takes names that do not
 * exist yet, and can be kept from looking outside a folder.
 *
 * A real folder is absolute, has no link in it, and ends in a slash. */
#pragma once

#include <limits.h>

/* Puts where `path` leads, and a slash, in `end`. A relative one starts at the real folder `start`,
 * or if that is NULL at the current one. Returns 0 or an errno, which is EXDEV if it ends outside
 * the real folder `limit`, or leaves it for any folder but those above it. */
int path_walk(const char *start, const char *path, const char *limit, char end[PATH_MAX]);
