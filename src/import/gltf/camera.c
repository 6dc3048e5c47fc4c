/* Cameras, listed in the order of the file's array. Rays need no clipping planes. */
#include "import/gltf/geometry.h"

static void lens_read(Item item, SceneCamera *camera) {
    const char *type = item_text(item, "type", "");
    const Item lens = item_child(item, type);
    if (strcmp(type, "perspective") == 0) {
        const float yfov = item_number(lens, "yfov", 0.0f);
        camera->fov = yfov * (180.0f / PI);
        camera->vertical_fov = true;
        camera->aspect = item_number(lens, "aspectRatio", 0.0f);
        if (yfov <= 0.0f || yfov >= PI) {
            item_report(item, "\"yfov\" must be between 0 and pi radians");
        }
    } else if (strcmp(type, "orthographic") == 0) {
        const float x = fabsf(item_number(lens, "xmag", 0.0f));
        const float y = fabsf(item_number(lens, "ymag", 0.0f));
        camera->projection = PROJECTION_ORTHOGRAPHIC;
        camera->has_window = true;
        memcpy(camera->window, (float[]){-x, x, -y, y}, sizeof camera->window);
        camera->aspect = x / y;
        if (!isnormal(camera->aspect)) {
            item_report(item, "\"xmag\" and \"ymag\" must not be 0");
        }
    } else {
        item_report(item, "\"type\" must be perspective or orthographic");
    }
}

/* It looks along its node's -z, and ignores the node's scale. */
static bool camera_add(Item node, Item item) {
    GltfReader *reader = node.reader;
    SceneCamera camera = {.medium = NO_INDEX};
    lens_read(item, &camera);
    const Affine placed = matrix_to_affine(reader->nodes[node.index].to_world);
    if (!model_camera_aim(placed.origin, vec3_negate(placed.z), placed.y, &camera.to_world)) {
        return item_fail(node, "its camera is scaled to nothing");
    }
    camera.name = item_name_copy(item_has(item, "name") ? item : node);
    if (!reader_push(reader, &reader->scene->cameras, camera)) {
        free(camera.name);
    }
    return reader_push(reader, &reader->scene->rig->camera_nodes,
                       reader->nodes[node.index].rig_node);
}

typedef struct CameraMount {
    Item node, camera;
} CameraMount;

static int mounts_compare(const void *a, const void *b) {
    const CameraMount *left = a;
    const CameraMount *right = b;
    if (left->camera.index != right->camera.index) {
        return left->camera.index < right->camera.index ? -1 : 1;
    }
    return left->node.index < right->node.index ? -1 : 1;
}

bool cameras_place(GltfReader *reader) {
    const Item root = item_root(reader);
    ARRAY(CameraMount) mounts = {0};
    for (size_t i = 0; i < item_length(root, "nodes"); i++) {
        const Item node = item_element(root, "nodes", i);
        const CameraMount mount = {node, item_follow(node, "camera", "cameras")};
        if (mount.camera.json && reader->nodes[i].is_in_scene) {
            (void)reader_push(reader, &mounts, mount);
        }
    }
    if (mounts.count > 1) {
        qsort(mounts.items, mounts.count, sizeof *mounts.items, mounts_compare);
    }
    for (size_t i = 0; i < mounts.count && !reader->failed; i++) {
        camera_add(mounts.items[i].node, mounts.items[i].camera);
    }
    array_free(&mounts);
    return !reader->failed;
}
