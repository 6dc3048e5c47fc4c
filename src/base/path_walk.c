#include "base/path_walk.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"

enum {
    MOST_LINKS = 40 /* On one path, as in Linux. */
};

typedef struct PathWalk {
    char *at;            /* A real folder. */
    char rest[PATH_MAX]; /* What is left to follow from it. */
    int link_count;
} PathWalk;

/* Moves one part from `rest` to `at`, or puts a link's target in its place. The folders above
 * `limit` are known without looking. */
static int walk_step(PathWalk *walk, const char *limit) {
    const size_t length = strcspn(walk->rest, "/"), end = strlen(walk->at);
    const char *after = walk->rest + length + strspn(walk->rest + length, "/");
    char target[PATH_MAX];
    ssize_t target_length = 0;
    if (length == 0) {
        walk->at[1] = '\0';
    } else if (length == 2 && path_starts_with(walk->rest, "..")) {
        ((char *)memrchr(walk->at, '/', end > 1 ? end - 1 : 1))[1] = '\0';
    } else if (length > 1 || walk->rest[0] != '.') {
        if (end + length + 2 > PATH_MAX) {
            return ENAMETOOLONG;
        }
        *(char *)mempcpy(walk->at + end, walk->rest, length) = '\0';
        if (path_starts_with(walk->at, limit)) {
            target_length = readlink(walk->at, target, sizeof target);
        }
        memcpy(walk->at + end + length, "/", 2);
    }
    if (target_length <= 0) {
        memmove(walk->rest, after, strlen(after) + 1);
        return path_starts_with(walk->at, limit) || path_starts_with(limit, walk->at) ? 0 : EXDEV;
    }
    if ((size_t)target_length + strlen(after) + 2 > sizeof target) {
        return ENAMETOOLONG;
    }
    walk->at[end] = '\0';
    target[target_length] = '/';
    memcpy(target + target_length + 1, after, strlen(after) + 1);
    memcpy(walk->rest, target, strlen(target) + 1);
    return ++walk->link_count > MOST_LINKS ? ELOOP : 0;
}

int path_walk(const char *start, const char *path, const char *limit, char end[PATH_MAX]) {
    PathWalk walk = {.at = end};
    if (snprintf(end, PATH_MAX, "%s", start ? start : "/") >= PATH_MAX ||
        snprintf(walk.rest, PATH_MAX, "%s", path) >= PATH_MAX) {
        return ENAMETOOLONG;
    }
    if (!start && path[0] != '/' && !getcwd(end, PATH_MAX - 1)) {
        return errno;
    }
    if (!start && end[1]) {
        memcpy(strchr(end, '\0'), "/", 2);
    }
    int failure = 0;
    while (!failure && walk.rest[0]) {
        failure = walk_step(&walk, limit);
    }
    return failure || path_starts_with(end, limit) ? failure : EXDEV;
}
