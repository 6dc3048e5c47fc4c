#include "film/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/memory.h"
#include "base/output_file.h"

#define MAGIC "TESSCKPT"

enum {
    CHECKPOINT_FORMAT = 2,
    /* Raised by a release whose samples must not be added to by earlier ones. */
    TRANSPORT_VERSION = 2,
};

/* What every format starts with. */
typedef struct CommonHeader {
    char magic[8];
    uint32_t format;
    uint32_t spp;
    uint64_t files, options;
    uint64_t pixels;
    uint64_t discarded_samples;
    double depth_scale;
    uint64_t body_digest;
} CommonHeader;

/* Format 1 has only `common`. A digest of the header follows it, then the film, and then
 * the round of an adaptive frame. */
typedef struct CheckpointHeader {
    CommonHeader common;
    FilmPlanes planes;
    uint16_t transport, began_in_format_1;
    double light_unit;
} CheckpointHeader;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(CheckpointHeader) == 80 &&
                   sizeof(FilmLight) == 96 && sizeof(FilmGuides) == 56,
               "another layout needs another format, and a reader for this one");

static uint64_t body_digest(const Checkpoint *checkpoint) {
    const SamplePlan *plan = &checkpoint->plan;
    const uint64_t film = digest_add(0, checkpoint->film.light, film_bytes(&checkpoint->film));
    return plan->round ? digest_add(film, plan->round, sample_plan_bytes(plan)) : film;
}

bool checkpoint_write(const char *path, const Checkpoint *checkpoint, Error *error) {
    const Film *film = &checkpoint->film;
    const CheckpointHeader header = {
        .common = {.magic = MAGIC,
                   .format = CHECKPOINT_FORMAT,
                   .spp = checkpoint->spp,
                   .files = checkpoint->fingerprint.files,
                   .options = checkpoint->fingerprint.options,
                   .pixels = rect_pixels(film->area),
                   .discarded_samples = checkpoint->discarded_samples,
                   .depth_scale = checkpoint->depth_scale,
                   .body_digest = body_digest(checkpoint)},
        .planes = film_planes(film),
        .transport = TRANSPORT_VERSION,
        .began_in_format_1 = checkpoint->began_in_format_1,
        .light_unit = checkpoint->light_unit,
    };
    const uint64_t header_digest = digest_add(0, &header, sizeof header);
    OutputFile file;
    if (!output_file_open(&file, path, error)) {
        return false;
    }
    (void)fwrite(&header, sizeof header, 1, file.stream);
    (void)fwrite(&header_digest, sizeof header_digest, 1, file.stream);
    (void)fwrite(film->light, 1, film_bytes(film), file.stream);
    if (checkpoint->plan.round) {
        (void)fwrite(checkpoint->plan.round, 1, sample_plan_bytes(&checkpoint->plan), file.stream);
    }
    return output_file_commit_durably(&file, error);
}

static bool refuse(const char *why, Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "%s; remove it or name another file to start again",
                     why);
}

static bool is_unit(double value) {
    return value >= FLT_MIN && value <= FLT_MAX;
}

static bool read_header(FILE *stream, CheckpointHeader *header, Error *error) {
    *header = (CheckpointHeader){
        .planes = FILM_GUIDES, .transport = 1, .began_in_format_1 = true, .light_unit = 1};
    const CommonHeader *common = &header->common;
    size_t size = fread(header, 1, sizeof *common, stream);
    if (size < sizeof common->magic || memcmp(common->magic, MAGIC, sizeof common->magic) != 0) {
        return refuse("this is not a tessera checkpoint", error);
    }
    if (size == sizeof *common && common->format > CHECKPOINT_FORMAT) {
        return error_set(
            error, STATUS_BAD_INPUT,
            "this checkpoint has format %u, and this version of tessera reads up to format %d",
            common->format, CHECKPOINT_FORMAT);
    }
    if (common->format > 1) {
        size += fread((char *)header + size, 1, sizeof *header - size, stream);
    }
    uint64_t digest = 0;
    const bool is_sound = fread(&digest, sizeof digest, 1, stream) == 1 &&
                          digest == digest_add(0, header, size) && common->spp >= 1 &&
                          common->spp <= FILM_MAX_SPP && is_unit(common->depth_scale) &&
                          is_unit(header->light_unit);
    return is_sound || refuse("this checkpoint's header is damaged", error);
}

/* Format 1's digests also differ where the reading of a file has since been corrected. */
static bool refuse_as_other(const CheckpointHeader *header, const char *why, Error *error) {
    char causes[sizeof error->message];
    (void)snprintf(causes, sizeof causes,
                   "%s, or tessera 0.1 read the scene differently when it made it (see \"Upgrading "
                   "from 0.1\" in install.md)",
                   why);
    return refuse(header->common.format == 1 ? causes : why, error);
}

static bool check_origin(const CheckpointHeader *header, const Checkpoint *wanted, Error *error) {
    const CommonHeader *common = &header->common;
    const Fingerprint *fingerprint = &wanted->fingerprint;
    if (header->transport > TRANSPORT_VERSION) {
        return refuse("this checkpoint holds samples of a later version of tessera", error);
    }
    if (common->files != (common->format == 1 ? fingerprint->format_1_files : fingerprint->files)) {
        return refuse_as_other(
            header, "this checkpoint is of another scene, or the scene's files have changed",
            error);
    }
    if (common->options != fingerprint->options ||
        common->pixels != rect_pixels(wanted->film.area) ||
        header->planes != film_planes(&wanted->film)) {
        return refuse_as_other(
            header,
            "this checkpoint was made with other options (resolution, crop, seed, "
            "sampler, adaptive sampling, depth, clamp, transparency, time, camera or surroundings)",
            error);
    }
    return true;
}

static bool read_body(FILE *stream, const CommonHeader *header, const Checkpoint *checkpoint,
                      Error *error) {
    const SamplePlan *plan = &checkpoint->plan;
    if (fread(checkpoint->film.light, film_bytes(&checkpoint->film), 1, stream) != 1 ||
        (plan->round && fread(plan->round, sample_plan_bytes(plan), 1, stream) != 1)) {
        return refuse("this checkpoint is damaged: it is cut short", error);
    }
    if (fgetc(stream) != EOF || body_digest(checkpoint) != header->body_digest) {
        return refuse("this checkpoint is damaged: its checksum is wrong", error);
    }
    return !plan->round || sample_plan_holds(plan, header->spp) ||
           refuse("this checkpoint is damaged: its counts of samples disagree", error);
}

bool checkpoint_parse(const char *name, FILE *stream, Checkpoint *checkpoint, Error *error) {
    CheckpointHeader header;
    if (!read_header(stream, &header, error) || !check_origin(&header, checkpoint, error) ||
        !read_body(stream, &header.common, checkpoint, error)) {
        if (ferror(stream)) {
            error_format(error, STATUS_SYSTEM, "cannot be read: %s", strerror(errno));
        }
        return error_wrap(error, ((Place){name, 0}));
    }
    checkpoint->spp = header.common.spp;
    checkpoint->light_unit = (float)header.light_unit;
    checkpoint->depth_scale = (float)header.common.depth_scale;
    checkpoint->discarded_samples = header.common.discarded_samples;
    checkpoint->began_in_format_1 = header.began_in_format_1;
    return true;
}

bool checkpoint_read(const char *path, Checkpoint *checkpoint, Error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        return errno == ENOENT ||
               error_set(error, STATUS_SYSTEM, "%s: cannot be read: %s", path, strerror(errno));
    }
    const bool parsed = checkpoint_parse(path, stream, checkpoint, error);
    (void)fclose(stream);
    return parsed;
}

bool checkpoint_began_in_format_1(const char *path) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return false;
    }
    CheckpointHeader header;
    Error unused;
    const bool is_sound = read_header(stream, &header, &unused);
    (void)fclose(stream);
    return is_sound && header.began_in_format_1;
}

static bool is_file_at(int descriptor, const char *path) {
    struct stat opened;
    struct stat named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

/* The last holder removes the file, and may do so between its opening and its locking here. A file
 * system without locks is no reason to refuse a render. */
static bool lock_file(const char *checkpoint_path, CheckpointLock *lock, Error *error) {
    for (;;) {
        lock->descriptor = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock->descriptor < 0) {
            return error_set(error, STATUS_SYSTEM, "%s: cannot be written: %s", lock->path,
                             strerror(errno));
        }
        const bool is_taken =
            flock(lock->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!is_taken && is_file_at(lock->descriptor, lock->path)) {
            return true;
        }
        (void)close(lock->descriptor);
        if (is_taken) {
            return error_at(error, ((Place){checkpoint_path, 0}),
                            "another render is using this checkpoint; wait for it to end, or "
                            "name another file");
        }
    }
}

bool checkpoint_lock(const char *checkpoint_path, CheckpointLock *lock, Error *error) {
    char *real_path = output_file_probe(checkpoint_path, error)
                          ? output_file_real_path(checkpoint_path, error)
                          : NULL;
    *lock = (CheckpointLock){real_path ? string_format(error, "%s.lock", real_path) : NULL, -1};
    free(real_path);
    if (lock->path && !lock_file(checkpoint_path, lock, error)) {
        free(lock->path);
        lock->path = NULL;
    }
    return lock->path != NULL;
}

/* A file of that name that holds anything is the user's own. */
void checkpoint_unlock(CheckpointLock *lock) {
    if (lock->path) {
        struct stat named;
        if (stat(lock->path, &named) == 0 && named.st_size == 0) {
            (void)unlink(lock->path);
        }
        (void)close(lock->descriptor);
        free(lock->path);
        lock->path = NULL;
    }
}
