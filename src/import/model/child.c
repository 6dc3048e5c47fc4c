#include "import/model/child.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

#ifndef MFD_EXEC
#define MFD_EXEC 0x10U /* Linux 6.3 */
#endif

enum {
    LONGEST_LIBRARY_PATH = 1 << 15
};

typedef struct ChildFiles {
    int program, input, output;
} ChildFiles;

static bool cannot(const char *what, int cause, Error *error) {
    return error_set(error, STATUS_SYSTEM, "cannot %s the process that reads it: %s", what,
                     strerror(cause));
}

/* A file in memory, or -1. Its descriptor is above those that the child's are moved to. */
static int memory_file(const void *bytes, size_t size, bool is_program) {
    int low = is_program ? memfd_create("tessera", MFD_CLOEXEC | MFD_EXEC) : -1;
    low = low >= 0 ? low : memfd_create("tessera", MFD_CLOEXEC);
    if (low < 0) {
        return -1;
    }
    size_t done = 0;
    for (ssize_t count = 0; done < size && (count >= 0 || errno == EINTR);) {
        count = pwrite(low, (const char *)bytes + done, size - done, (off_t)done);
        done += count > 0 ? (size_t)count : 0;
    }
    const int file = done == size ? fcntl(low, F_DUPFD_CLOEXEC, CHILD_OUTPUT + 1) : -1;
    const int cause = errno;
    close(low);
    errno = cause;
    return file;
}

/* A preloaded profiler or sanitizer would not fit in the child's memory, so it inherits only the
 * way to its libraries. */
static void library_path_setting(char *setting, size_t size) {
    const char *inherited = getenv("LD_LIBRARY_PATH");
    inherited = inherited ? inherited : "";
    (void)snprintf(setting, size, "LD_LIBRARY_PATH=%s", inherited);
#ifdef CHILD_LIBRARIES_ARE_BESIDE_US /* As they are in a wheel. */
    /* A program's link map has no name, and its argv[0], which dladdr gives, need not be a path. */
    Dl_info unused;
    struct link_map *us = NULL;
    char file[PATH_MAX];
    if (dladdr1("", &unused, (void **)&us, RTLD_DL_LINKMAP) &&
        realpath(*us->l_name ? us->l_name : "/proc/self/exe", file)) {
        (void)snprintf(setting, size, "LD_LIBRARY_PATH=%.*s%s%s", (int)(strrchr(file, '/') - file),
                       file, *inherited ? ":" : "", inherited);
    }
#endif
}

/* Returns 0, or the cause of the failure. */
static int spawn_with(const ChildFiles *files, char *const *arguments,
                      posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes,
                      pid_t *child) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", files->program);
    /* In a group of its own, it does not die of a Ctrl-C that the host means to survive. */
    const short flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP;
    int cause = posix_spawnattr_setflags(attributes, flags);
    cause = cause ? cause : posix_spawnattr_setsigmask(attributes, &none);
    cause = cause ? cause : posix_spawnattr_setsigdefault(attributes, &all);
    cause = cause ? cause : posix_spawn_file_actions_adddup2(actions, files->input, STDIN_FILENO);
    cause = cause ? cause : posix_spawn_file_actions_adddup2(actions, files->output, CHILD_OUTPUT);
    cause =
        cause ? cause
              : posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    cause = cause ? cause : posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
    char library_path[LONGEST_LIBRARY_PATH];
    library_path_setting(library_path, sizeof library_path);
    char *const environment[] = {library_path, NULL};
    return cause ? cause : posix_spawn(child, path, actions, attributes, arguments, environment);
}

static bool spawn(const ChildFiles *files, char *const *arguments, pid_t *child, Error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause == 0) {
        cause = posix_spawnattr_init(&attributes);
        if (cause == 0) {
            cause = spawn_with(files, arguments, &actions, &attributes, child);
            posix_spawnattr_destroy(&attributes);
        }
        posix_spawn_file_actions_destroy(&actions);
    }
    return cause == 0 || cannot("start", cause, error);
}

static bool result_take(pid_t child, int output, ChildResult *result, Error *error) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    result->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    struct stat file;
    if (fstat(output, &file) != 0) {
        return cannot("hear from", errno, error);
    }
    Bytes *bytes = &result->output;
    bytes->data = memory_zeroed((size_t)file.st_size + 1, 1, error);
    while (bytes->data && bytes->size < (size_t)file.st_size) {
        const ssize_t count = pread(output, bytes->data + bytes->size,
                                    (size_t)file.st_size - bytes->size, (off_t)bytes->size);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return cannot("hear from", count == 0 ? EIO : errno, error);
        }
        bytes->size += count > 0 ? (size_t)count : 0;
    }
    return bytes->data != NULL;
}

bool child_run(const void *program, size_t program_size, char *const *arguments, Bytes input,
               ChildResult *result, Error *error) {
    *result = (ChildResult){0};
    ChildFiles files = {memory_file(program, program_size, true), -1, -1};
    files.input = files.program >= 0 ? memory_file(input.data, input.size, false) : -1;
    files.output = files.input >= 0 ? memory_file("", 0, false) : -1;
    pid_t child = 0;
    const bool ok = (files.output >= 0 || cannot("prepare", errno, error)) &&
                    spawn(&files, arguments, &child, error) &&
                    result_take(child, files.output, result, error);
    const int descriptors[] = {files.program, files.input, files.output};
    for (size_t i = 0; i < COUNT_OF(descriptors) && descriptors[i] >= 0; i++) {
        close(descriptors[i]);
    }
    if (!ok) {
        free(result->output.data);
        *result = (ChildResult){0};
    }
    return ok;
}
