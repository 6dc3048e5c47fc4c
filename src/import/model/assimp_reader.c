/* The program that reads FBX, Collada, 3MF and OFF through Assimp, which is not hardened against
 * bad files. It caps its own memory and time, can open no file, and evens out the differences
 * between Assimp's versions. assimp_report.h says what it takes and writes. */
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <assimp/version.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import/model/assimp_report.h"
#include "import/model/child.h"

_Static_assert(sizeof(struct aiVector3D) == sizeof(Vec3), "Assimp is built with floats");

enum {
    WAITING_FACTOR = 20 /* On a busy machine, a second of work may take so many. */
};

typedef struct AssimpJob {
    const char *name;
    const char *data;
    size_t size;
    FILE *report;
    const struct aiScene *scene;
} AssimpJob;

static bool is_format(const AssimpJob *job, const char *suffix) {
    const char *dot = strrchr(job->name, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

/* ---- Blocks. A failed write shows when the report is closed. ---- */

static void block_begin(const AssimpJob *job, size_t size) {
    static const char PADDING[REPORT_ALIGNMENT];
    const uint64_t wide = size;
    (void)fwrite(PADDING, 1, (size_t)-ftello(job->report) % REPORT_ALIGNMENT, job->report);
    (void)fwrite(&wide, sizeof wide, 1, job->report);
}

static void block_write(const AssimpJob *job, const void *bytes, size_t size) {
    block_begin(job, bytes ? size : 0);
    if (bytes) {
        (void)fwrite(bytes, 1, size, job->report);
    }
}

static void text_write(const AssimpJob *job, const char *text) {
    block_write(job, text, strlen(text));
}

_Noreturn static void finish(const AssimpJob *job) {
    const bool failed = ferror(job->report);
    _exit(fclose(job->report) != 0 || failed);
}

_Noreturn static void refuse(const AssimpJob *job, const char *cause) {
    text_write(job, *cause ? cause : "Assimp cannot read it");
    finish(job);
}

/* ---- Collada, before Assimp sees it ---- */

/* Assimp takes memory for the counts that a file states before it reads the data. */
static void collada_check_counts(const AssimpJob *job) {
    static const char ATTRIBUTE[] = " count=";
    for (const char *at = strstr(job->data, ATTRIBUTE); at; at = strstr(at + 1, ATTRIBUTE)) {
        const char *value = at + strlen(ATTRIBUTE);
        const unsigned long long count = strtoull(value + strspn(value, "\"'"), NULL, 10);
        if (count > job->size) {
            char cause[128];
            (void)snprintf(cause, sizeof cause, "claims %llu values, in only %zu bytes", count,
                           job->size);
            refuse(job, cause);
        }
    }
}

/* The number in the element that `tag` starts, or 0 if there is none before `end`. */
static double element_value(const char *start, const char *end, const char *tag) {
    const char *element = memmem(start, (size_t)(end - start), tag, strlen(tag));
    const char *close = element ? memchr(element, '>', (size_t)(end - element)) : NULL;
    return close ? strtod(close + 1, NULL) : 0;
}

/* Assimp gets a lens right only from `xfov`, or from one angle and `aspect_ratio`. This adds what
 * makes one of those. With no aspect, the angle is taken as vertical. */
static void collada_complete_lenses(AssimpJob *job) {
    char *copy = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&copy, &size);
    const char *rest = job->data;
    for (const char *start = strstr(rest, "<perspective"); out && start;
         start = strstr(rest, "<perspective")) {
        const char *end = strstr(start, "</perspective");
        if (!end) {
            break;
        }
        const double x = element_value(start, end, "<xfov"), y = element_value(start, end, "<yfov");
        (void)fwrite(rest, 1, (size_t)(end - rest), out);
        rest = end;
        if (y > 0 && element_value(start, end, "<aspect_ratio") == 0) {
            fprintf(out, "<xfov>%.9g</xfov><aspect_ratio>%.9g</aspect_ratio>", x > 0 ? x : y,
                    x > 0 ? tan(x * M_PI / 360) / tan(y * M_PI / 360) : 0);
        }
    }
    if (!out || fwrite(rest, 1, job->size - (size_t)(rest - job->data), out) == 0 ||
        fclose(out) != 0) {
        refuse(job, "std::bad_alloc");
    }
    job->data = copy;
    job->size = size;
}

/* ---- The one file that Assimp can open ---- */

typedef struct ServedFile {
    struct aiFile file; /* First, so that its address is this one's. */
    const AssimpJob *job;
    size_t position;
} ServedFile;

static size_t served_read(struct aiFile *file, char *buffer, size_t size, size_t count) {
    ServedFile *served = (ServedFile *)file;
    const size_t available = size ? (served->job->size - served->position) / size : 0;
    const size_t taken = count < available ? count : available;
    if (taken > 0) {
        memcpy(buffer, served->job->data + served->position, taken * size);
        served->position += taken * size;
    }
    return taken;
}

static size_t served_tell(struct aiFile *file) {
    return ((ServedFile *)file)->position;
}

static size_t served_size(struct aiFile *file) {
    return ((ServedFile *)file)->job->size;
}

static enum aiReturn served_seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    ServedFile *served = (ServedFile *)file;
    const size_t base = origin == aiOrigin_SET   ? 0
                        : origin == aiOrigin_CUR ? served->position
                                                 : served->job->size;
    if (base + offset > served->job->size) {
        return aiReturn_FAILURE;
    }
    served->position = base + offset;
    return aiReturn_SUCCESS;
}

static struct aiFile *served_open(struct aiFileIO *io, const char *name, const char *mode) {
    (void)mode;
    const AssimpJob *job = (const AssimpJob *)io->UserData;
    ServedFile *served = strcmp(name, job->name) == 0 ? malloc(sizeof *served) : NULL;
    if (!served) {
        return NULL;
    }
    *served = (ServedFile){.file = {.ReadProc = served_read,
                                    .TellProc = served_tell,
                                    .FileSizeProc = served_size,
                                    .SeekProc = served_seek},
                           .job = job};
    return &served->file;
}

static void served_close(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    free(file);
}

/* ---- The report ---- */

static float key_number(const struct aiMaterial *material, const char *key, unsigned type,
                        unsigned index, float fallback) {
    aiGetMaterialFloatArray(material, key, type, index, &fallback, NULL);
    return fallback;
}

static Rgb key_colour(const struct aiMaterial *material, const char *key, unsigned type,
                      unsigned index, Rgb fallback) {
    struct aiColor4D colour = {fallback.r, fallback.g, fallback.b, 1.0f};
    aiGetMaterialColor(material, key, type, index, &colour);
    return rgb(colour.r, colour.g, colour.b);
}

static Phong phong_of(const struct aiMaterial *material) {
    Phong phong = phong_default();
    const Rgb base = key_colour(material, AI_MATKEY_BASE_COLOR, rgb_grey(0));
    phong.diffuse = !rgb_is_black(base)
                        ? base
                        : key_colour(material, AI_MATKEY_COLOR_DIFFUSE, rgb_grey(CLAY_REFLECTANCE));
    phong.specular = key_colour(material, AI_MATKEY_COLOR_SPECULAR, phong.specular);
    phong.emissive = key_colour(material, AI_MATKEY_COLOR_EMISSIVE, phong.emissive);
    phong.sheen = key_colour(material, AI_MATKEY_SHEEN_COLOR_FACTOR, phong.sheen);
    phong.exponent = key_number(material, AI_MATKEY_SHININESS, phong.exponent);
    phong.ior = key_number(material, AI_MATKEY_REFRACTI, phong.ior);
    phong.roughness = key_number(material, AI_MATKEY_ROUGHNESS_FACTOR, phong.roughness);
    phong.metallic = key_number(material, AI_MATKEY_METALLIC_FACTOR, phong.metallic);
    phong.clearcoat = key_number(material, AI_MATKEY_CLEARCOAT_FACTOR, phong.clearcoat);
    phong.clearcoat_roughness =
        key_number(material, AI_MATKEY_CLEARCOAT_ROUGHNESS_FACTOR, phong.clearcoat_roughness);
    /* Collada's exporters disagree on whether 0 is clear or opaque, and nobody models the
     * invisible. */
    const float opacity = key_number(material, AI_MATKEY_OPACITY, 1);
    phong.opacity = opacity > 0 ? opacity : 1.0f;
    return phong;
}

static void map_write(const AssimpJob *job, const struct aiMaterial *material,
                      enum aiTextureType type) {
    struct aiString name = {0};
    aiGetMaterialString(material, AI_MATKEY_TEXTURE(type, 0), &name);
    const float modes[] = {key_number(material, AI_MATKEY_MAPPINGMODE_U(type, 0), 0),
                           key_number(material, AI_MATKEY_MAPPINGMODE_V(type, 0), 0)};
    const ReportMap map = {
        .clamps = {modes[0] == aiTextureMapMode_Clamp, modes[1] == aiTextureMapMode_Clamp},
        .mirrors = {modes[0] == aiTextureMapMode_Mirror, modes[1] == aiTextureMapMode_Mirror},
        .uses_second_uvs = key_number(material, AI_MATKEY_UVWSRC(type, 0), 0) == 1};
    text_write(job, name.data);
    block_write(job, &map, sizeof map);
}

static void material_write(const AssimpJob *job, const struct aiMaterial *material) {
    static const enum aiTextureType TYPES[MAP_KIND_COUNT] = {
        [MAP_DIFFUSE] = aiTextureType_DIFFUSE,
        [MAP_BASE_COLOUR] = aiTextureType_BASE_COLOR,
        [MAP_SPECULAR] = aiTextureType_SPECULAR,
        [MAP_EMISSIVE] = aiTextureType_EMISSIVE,
        [MAP_EMISSION_COLOUR] = aiTextureType_EMISSION_COLOR,
        [MAP_HEIGHT] = aiTextureType_HEIGHT,
        [MAP_NORMALS] = aiTextureType_NORMALS,
        [MAP_CAMERA_NORMALS] = aiTextureType_NORMAL_CAMERA,
        [MAP_OPACITY] = aiTextureType_OPACITY,
        [MAP_METAL] = aiTextureType_METALNESS,
        [MAP_ROUGHNESS] = aiTextureType_DIFFUSE_ROUGHNESS,
        [MAP_SHEEN] = aiTextureType_SHEEN,
        [MAP_SHININESS] = aiTextureType_SHININESS,
        [MAP_DISPLACEMENT] = aiTextureType_DISPLACEMENT,
        [MAP_REFLECTION] = aiTextureType_REFLECTION,
    };
    struct aiString name;
    if (aiGetMaterialString(material, AI_MATKEY_NAME, &name) != aiReturn_SUCCESS) {
        name = (struct aiString){.data = AI_DEFAULT_MATERIAL_NAME};
    }
    const Phong phong = phong_of(material);
    text_write(job, name.data);
    block_write(job, &phong, sizeof phong);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        map_write(job, material, TYPES[kind]);
    }
}

static void mesh_write(const AssimpJob *job, const struct aiMesh *mesh) {
    const size_t count = mesh->mNumVertices;
    block_write(job, &mesh->mMaterialIndex, sizeof(uint32_t));
    block_write(job, mesh->mVertices, count * sizeof(Vec3));
    block_write(job, mesh->mNormals, count * sizeof(Vec3));
    for (int set = 0; set < 2; set++) {
        block_begin(job, mesh->mTextureCoords[set] ? count * sizeof(Vec2) : 0);
        for (size_t i = 0; mesh->mTextureCoords[set] && i < count; i++) {
            (void)fwrite_unlocked(&mesh->mTextureCoords[set][i], sizeof(Vec2), 1, job->report);
        }
    }
    block_write(job, mesh->mColors[0], count * sizeof(struct aiColor4D));
    size_t corner_count = 0;
    block_begin(job, mesh->mNumFaces * sizeof(uint32_t));
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        (void)fwrite_unlocked(&mesh->mFaces[i].mNumIndices, sizeof(uint32_t), 1, job->report);
        corner_count += mesh->mFaces[i].mNumIndices;
    }
    block_begin(job, corner_count * sizeof(uint32_t));
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        (void)fwrite_unlocked(mesh->mFaces[i].mIndices, sizeof(uint32_t),
                              mesh->mFaces[i].mNumIndices, job->report);
    }
}

typedef struct NodeWalk {
    const AssimpJob *job;
    void (*visit)(struct NodeWalk *walk, const struct aiNode *node, uint32_t parent);
    uint32_t node_count, camera_count; /* So far. */
    bool writes_cameras;
} NodeWalk;

static void nodes_walk(NodeWalk *walk, const struct aiNode *node, uint32_t parent) {
    walk->visit(walk, node, parent);
    const uint32_t number = walk->node_count++;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        nodes_walk(walk, node->mChildren[i], number);
    }
}

/* From 5.4, Assimp turns and scales the root of an FBX file. Coordinates should stay the file's. */
static void node_write(NodeWalk *walk, const struct aiNode *node, uint32_t parent) {
    ReportNode written = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}, parent};
    if (walk->node_count > 0 || !is_format(walk->job, ".fbx")) {
        memcpy(written.to_parent, &node->mTransformation, sizeof written.to_parent);
    }
    text_write(walk->job, node->mName.data);
    block_write(walk->job, &written, sizeof written);
    block_write(walk->job, node->mMeshes, node->mNumMeshes * sizeof(uint32_t));
}

/* From 5.3, Assimp gives half the angle of an FBX camera. */
static void cameras_visit(NodeWalk *walk, const struct aiNode *node, uint32_t parent) {
    (void)parent;
    const struct aiScene *scene = walk->job->scene;
    const bool is_halved =
        is_format(walk->job, ".fbx") && (aiGetVersionMajor() > 5 || aiGetVersionMinor() >= 3);
    for (unsigned i = 0; i < scene->mNumCameras; i++) {
        const struct aiCamera *camera = scene->mCameras[i];
        if (strcmp(camera->mName.data, node->mName.data) != 0) {
            continue;
        }
        walk->camera_count++;
        if (walk->writes_cameras) {
            const ReportCamera written = {
                .node = walk->node_count,
                .view = {camera->mLookAt.x, camera->mLookAt.y, camera->mLookAt.z},
                .up = {camera->mUp.x, camera->mUp.y, camera->mUp.z},
                .horizontal_fov = camera->mHorizontalFOV * (is_halved ? 2.0f : 1.0f),
                .aspect = camera->mAspect};
            text_write(walk->job, camera->mName.data);
            block_write(walk->job, &written, sizeof written);
        }
    }
}

/* Assimp turns Collada so that y is up. 3MF is made for printers. */
static bool stands_on_z(const AssimpJob *job) {
    const struct aiMetadata *metadata = job->scene->mMetaData;
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
        if (strcmp(metadata->mKeys[i].data, "UpAxis") == 0 &&
            metadata->mValues[i].mType == AI_INT32) {
            return *(const int32_t *)metadata->mValues[i].mData == 2;
        }
    }
    return is_format(job, ".3mf");
}

static void scene_write(const AssimpJob *job) {
    const struct aiScene *scene = job->scene;
    NodeWalk counts = {.job = job, .visit = cameras_visit};
    nodes_walk(&counts, scene->mRootNode, 0);
    const ReportSummary summary = {scene->mNumMaterials,  scene->mNumTextures, scene->mNumMeshes,
                                   counts.node_count,     counts.camera_count, scene->mNumLights,
                                   scene->mNumAnimations, stands_on_z(job)};
    text_write(job, "");
    block_write(job, &summary, sizeof summary);
    for (unsigned i = 0; i < scene->mNumMaterials; i++) {
        material_write(job, scene->mMaterials[i]);
    }
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const struct aiTexture *texture = scene->mTextures[i];
        text_write(job, texture->mFilename.data);
        block_write(job, texture->pcData, texture->mHeight == 0 ? texture->mWidth : 0);
    }
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        mesh_write(job, scene->mMeshes[i]);
    }
    nodes_walk(&(NodeWalk){.job = job, .visit = node_write}, scene->mRootNode, 0);
    nodes_walk(&(NodeWalk){.job = job, .visit = cameras_visit, .writes_cameras = true},
               scene->mRootNode, 0);
}

/* ---- The process ---- */

/* Never raises one that the user has set. */
static bool limit_lower(int resource, rlim_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) {
        return false;
    }
    limit.rlim_cur = most < limit.rlim_cur ? most : limit.rlim_cur;
    return setrlimit(resource, &limit) == 0;
}

static bool limits_set(unsigned long seconds, unsigned long mebibytes) {
    alarm((unsigned)(WAITING_FACTOR * seconds));
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0 &&
           limit_lower(RLIMIT_CPU, seconds) && limit_lower(RLIMIT_AS, mebibytes << 20) &&
           limit_lower(RLIMIT_FSIZE, mebibytes << 20) && limit_lower(RLIMIT_NOFILE, 0);
}

/* With a NUL after it, and no byte order mark. */
static bool input_read(AssimpJob *job) {
    struct stat status;
    char *data = fstat(STDIN_FILENO, &status) == 0 ? calloc((size_t)status.st_size + 1, 1) : NULL;
    if (!data) {
        return false;
    }
    const size_t size = fread(data, 1, (size_t)status.st_size, stdin);
    const size_t mark = strncmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    job->data = memmove(data, data + mark, size - mark + 1);
    job->size = size - mark;
    return size == (size_t)status.st_size;
}

int main(int count, char **arguments) {
    AssimpJob job = {.name = count == 4 ? arguments[1] : NULL, .report = fdopen(CHILD_OUTPUT, "w")};
    if (!job.name || !job.report ||
        !limits_set(strtoul(arguments[2], NULL, 10), strtoul(arguments[3], NULL, 10)) ||
        !input_read(&job)) {
        _exit(EXIT_FAILURE);
    }
    if (is_format(&job, ".dae") && job.size > 0) {
        if (strlen(job.data) < strlen("<?xml") && job.size > strlen("<?xml")) {
            refuse(&job, "is UTF-16 or not text; save it as UTF-8");
        }
        collada_check_counts(&job);
        collada_complete_lenses(&job);
    }
    struct aiFileIO io = {served_open, served_close, (aiUserData)&job};
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    job.scene =
        aiImportFileExWithProperties(job.name, aiProcess_TransformUVCoords, &io, properties);
    if (!job.scene || !job.scene->mRootNode) {
        refuse(&job, aiGetErrorString());
    }
    if (is_format(&job, ".3mf") && job.scene->mNumMeshes == 0) {
        refuse(&job, "has no mesh in its main part, and Assimp does not follow the production "
                     "extension to other parts; export it as plain 3MF or as STL");
    }
    scene_write(&job);
    finish(&job);
}
