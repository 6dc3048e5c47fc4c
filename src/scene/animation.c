#include "scene/animation.h"

#include "base/named_list.h"
#include "scene/rig.h"

#define LEAST_SLERP_SINE 1e-6 /* Below it, the arc is a line. */

void animation_free(Animation *animation) {
    for (size_t i = 0; i < animation->channels.count; i++) {
        free(animation->channels.items[i].times);
        free(animation->channels.items[i].values);
    }
    array_free(&animation->channels);
    free(animation->name);
}

static const char *animation_name(const void *scene, size_t index) {
    return ((const Scene *)scene)->animations.items[index].name;
}

bool scene_find_animation(const Scene *scene, const char *choice, size_t *index, Error *error) {
    const NamedList list = {"animation", scene->animations.count, animation_name, scene};
    return named_list_find(&list, choice, index, error);
}

/* The last key that is not after `seconds`, or else the first. */
static size_t key_before(const AnimationChannel *channel, float seconds) {
    size_t low = 0;
    for (size_t high = channel->key_count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(channel->times[middle] <= seconds ? &low : &high) = middle;
    }
    return low;
}

/* A value is a weighted sum of rows of the channel's `values`. */
typedef struct KeyBlend {
    const float *first_row;
    int row_count;
    double weights[4];
} KeyBlend;

/* Along the shorter arc. */
static KeyBlend slerp_blend(const float *rows, double t) {
    double cosine = 0;
    for (int i = 0; i < 4; i++) {
        cosine += (double)rows[i] * rows[4 + i];
    }
    const double angle = acos(fmin(fabs(cosine), 1));
    const double sine = sin(angle);
    const double from = sine < LEAST_SLERP_SINE ? 1 - t : sin((1 - t) * angle) / sine;
    const double to = sine < LEAST_SLERP_SINE ? t : sin(t * angle) / sine;
    return (KeyBlend){rows, 2, {from, cosine < 0 ? -to : to}};
}

static KeyBlend channel_blend(const AnimationChannel *channel, double seconds) {
    /* Rounded as the keys are, so that a step at 0.1 has been taken at 0.1. */
    const size_t key = key_before(channel, (float)seconds);
    const bool is_cubic = channel->interpolation == INTERPOLATION_CUBIC;
    const float *value = channel->values + (is_cubic ? 3 * key + 1 : key) * channel->width;
    const double start = channel->times[key];
    const double span = key + 1 < channel->key_count ? channel->times[key + 1] - start : 0;
    if (channel->interpolation == INTERPOLATION_STEP || seconds <= start || span <= 0) {
        return (KeyBlend){value, 1, {1}};
    }
    const double t = (seconds - start) / span;
    if (is_cubic) { /* This value and its out-tangent, then the next in-tangent and value. */
        const double eased = t * t * (3 - 2 * t);
        return (KeyBlend){
            value, 4, {1 - eased, span * t * (1 - t) * (1 - t), span * t * t * (t - 1), eased}};
    }
    return channel->property == ANIMATED_ROTATION ? slerp_blend(value, t)
                                                  : (KeyBlend){value, 2, {1 - t, t}};
}

static double *channel_target(const AnimationChannel *channel, RigPose *pose) {
    RigNode *node = &pose->nodes.items[channel->node];
    switch (channel->property) {
    case ANIMATED_TRANSLATION:
        return node->parts.translation;
    case ANIMATED_ROTATION:
        return node->parts.rotation;
    case ANIMATED_SCALE:
        return node->parts.scale;
    default:
        return pose->weights.items + node->first_weight + channel->first_weight;
    }
}

static void channel_apply(const AnimationChannel *channel, double seconds, RigPose *pose) {
    const KeyBlend blend = channel_blend(channel, seconds);
    double *target = channel_target(channel, pose);
    for (size_t i = 0; i < channel->width; i++) {
        target[i] = 0;
        for (int row = 0; row < blend.row_count; row++) {
            target[i] += blend.weights[row] * blend.first_row[row * channel->width + i];
        }
    }
}

/* Adds the items of `from` that follow its first `skipped`. */
#define array_append_from(array, from, skipped, error)                                             \
    ((from)->count == (skipped) ||                                                                 \
     (array_reserve(array, (array)->count + (from)->count - (skipped), error) &&                   \
      (memcpy((array)->items + (array)->count, (from)->items + (skipped),                          \
              ((from)->count - (skipped)) * sizeof *(from)->items),                                \
       (array)->count += (from)->count - (skipped))))

#define array_copy(array, from, error) array_append_from(array, from, 0, error)

static bool rest_pose_copy(const Rig *rig, RigPose *pose, Error *error) {
    return array_copy(&pose->nodes, &rig->rest.nodes, error) &&
           array_copy(&pose->weights, &rig->rest.weights, error);
}

/* Gives the copy its own cameras, lights and bind poses, for the rig to change. */
static bool movables_copy(const Scene *original, PosedScene *posed, Error *error) {
    Scene *scene = &posed->scene;
    if (!array_copy(&scene->cameras, &original->cameras, error) ||
        !array_copy(&scene->sources, &original->sources, error) ||
        !array_copy(&scene->meshes, &original->meshes, error) ||
        !array_reserve(&posed->deformed, original->rig->deformers.count, error)) {
        return false;
    }
    for (size_t i = 0; i < original->rig->deformers.count; i++) {
        const Deformer *deformer = &original->rig->deformers.items[i];
        if (!mesh_copy(&deformer->bind_pose, &posed->deformed.items[i], error)) {
            return false;
        }
        scene->meshes.items[deformer->mesh] = posed->deformed.items[posed->deformed.count++];
    }
    return true;
}

/* What was added to the scene after its file was read stands still. */
static bool additions_copy(const Scene *original, Scene *scene, Error *error) {
    const Rig *rig = original->rig;
    return array_append_from(&scene->shapes, &original->shapes, rig->shapes_at_rest, error) &&
           array_append_from(&scene->instances, &original->instances, rig->instances_at_rest,
                             error);
}

bool scene_pose(const Scene *scene, size_t animation, double seconds, PosedScene *posed,
                Error *error) {
    *posed = (PosedScene){.scene = *scene};
    Scene *copy = &posed->scene;
    memset(&copy->cameras, 0, sizeof copy->cameras);
    memset(&copy->sources, 0, sizeof copy->sources);
    memset(&copy->meshes, 0, sizeof copy->meshes);
    memset(&copy->shapes, 0, sizeof copy->shapes);
    memset(&copy->instances, 0, sizeof copy->instances);
    RigPose pose = {0};
    bool ok = rest_pose_copy(scene->rig, &pose, error) && movables_copy(scene, posed, error);
    const Animation *played = &scene->animations.items[animation];
    for (size_t i = 0; ok && i < played->channels.count; i++) {
        channel_apply(&played->channels.items[i], seconds, &pose);
    }
    ok = ok && rig_place(scene->rig, &pose, copy, error) && additions_copy(scene, copy, error);
    rig_pose_free(&pose);
    if (!ok) {
        posed_scene_free(posed);
    }
    return ok;
}

void posed_scene_free(PosedScene *posed) {
    for (size_t i = 0; i < posed->deformed.count; i++) {
        mesh_free(&posed->deformed.items[i]);
    }
    free(posed->deformed.items);
    free(posed->scene.cameras.items);
    free(posed->scene.sources.items);
    free(posed->scene.meshes.items);
    free(posed->scene.shapes.items);
    free(posed->scene.instances.items);
    *posed = (PosedScene){0};
}
