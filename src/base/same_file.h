#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Whether both paths exist and lead to one file, however they are spelt. */
static inline bool same_file(const char *one, const char *other) {
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
