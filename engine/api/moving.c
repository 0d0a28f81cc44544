/* The shapes of emitters, obstacles and particle sources: where they are, and where they go. */
#include "engine/api/objects.h"

#include <math.h>
#include <string.h>

/* NULL unless the id names particles that are born in a shape. */
static flue_shape *source_named(const flue_sim *sim, flue_id id) {
    Body *body = sim ? body_named(&sim->bodies, id) : NULL;
    return body && body->has_source ? &body->source : NULL;
}

flue_status flue_get_shape(flue_sim *sim, flue_id id, flue_shape *shape) {
    const flue_shape *source = source_named(sim, id);
    Object *object = NULL;
    TRY(source ? FLUE_OK : find_object(sim, id, &object));
    flue_shape now = source ? *source : object->shape;
    if (!source) {
        memcpy(now.center, object->pose.center, sizeof now.center);
        memcpy(now.rotation, object->pose.rotation, sizeof now.rotation);
    }
    add_spin(now.rotation, now.spin, sim->gas.time);
    return copy_out(FLUE_STRUCT_SHAPE, &now, shape, &sim->error);
}

static void replace_path(flue_sim *sim, Object *object, flue_keyframe *path, size_t count) {
    memory_release(&sim->runtime.memory, object->path);
    object->path = path;
    object->keyframe_count = (int)count;
}

static void jump(flue_sim *sim, Object *object, Pose pose) {
    const Box before = object->band;
    object->has_target = false;
    object_place(&sim->objects, object, pose, sim->gas.time);
    solids_changed(sim, object, box_union(before, object->band));
}

flue_status flue_set_shape(flue_sim *sim, flue_id id, const flue_shape *shape) {
    flue_shape *source = source_named(sim, id), checked;
    Object *object = NULL;
    TRY(source ? FLUE_OK : find_object(sim, id, &object));
    TRY(copy_shape_in(sim, shape, &checked));
    flue_shape *old = source ? source : &object->shape;
    memory_release(&sim->runtime.memory, (void *)old->samples);
    *old = checked;
    if (!source) {
        replace_path(sim, object, NULL, 0);
        jump(sim, object, pose_make(checked.center, checked.rotation));
        object->volume = shape_volume(&object->placed, sim_dim(sim));
    }
    return FLUE_OK;
}

static flue_status check_pose(flue_sim *sim, const float center[3], const float rotation[3]) {
    TRY(check_numbers("center", center, 3, -FURTHEST, FURTHEST, &sim->error));
    return rotation ? check_numbers("rotation", rotation, 3, -1e9, 1e9, &sim->error) : FLUE_OK;
}

flue_status flue_move(flue_sim *sim, flue_id id, const float center[3], const float rotation[3]) {
    flue_shape *source = source_named(sim, id);
    Object *object = NULL;
    TRY(source ? FLUE_OK : find_object(sim, id, &object));
    TRY(check_pose(sim, center, rotation));
    const float *spin = source ? source->spin : object->shape.spin;
    const float *kept = source               ? source->rotation
                        : object->has_target ? object->target.rotation
                                             : object->pose.rotation;
    Pose target = pose_make(center, rotation ? rotation : kept);
    add_spin(target.rotation, spin, rotation ? -sim->gas.time : 0);
    if (source) { /* particles are only born at a step's end */
        memcpy(source->center, target.center, sizeof target.center);
        memcpy(source->rotation, target.rotation, sizeof target.rotation);
        return FLUE_OK;
    }
    replace_path(sim, object, NULL, 0);
    unwrap_angles(object->pose.rotation, target.rotation,
                  sim_dim(sim) == 3 && dot3(spin, spin) == 0);
    object->target = target;
    object->has_target = true;
    return FLUE_OK;
}

static flue_status check_path(flue_sim *sim, const flue_keyframe *keyframes, size_t count,
                              bool loop) {
    REQUIRE(sim, keyframes);
    if (count > MAX_KEYFRAMES) {
        return report(&sim->error, FLUE_ERROR_LIMIT, "the limit is %d keyframes", MAX_KEYFRAMES);
    }
    for (size_t k = 0; k < count; k++) {
        TRY(check_numbers("a keyframe's time", &keyframes[k].time, 1, 0, 1e9, &sim->error));
        TRY(check_pose(sim, keyframes[k].center, keyframes[k].rotation));
        if (k > 0 && keyframes[k].time <= keyframes[k - 1].time) {
            return REFUSE(&sim->error, "path: keyframe %zu is not later than the one before",
                          k + 1);
        }
    }
    const flue_keyframe *first = keyframes, *last = keyframes + count - 1;
    for (int axis = 0; axis < 3 && loop; axis++) {
        const bool turns = sim_dim(sim) == 3 || axis == 2;
        const float left_over = remainderf(last->rotation[axis] - first->rotation[axis], 360);
        if ((axis < sim_dim(sim) && first->center[axis] != last->center[axis]) ||
            (turns && fabsf(left_over) > 0.01f)) {
            return REFUSE(&sim->error,
                          "path: one that loops must end where it starts, after whole turns");
        }
    }
    return FLUE_OK;
}

flue_status flue_set_path(flue_sim *sim, flue_id id, const flue_keyframe *keyframes, size_t count,
                          int32_t loop) {
    Object *object = NULL;
    TRY(find_object(sim, id, &object));
    if (count == 0) {
        replace_path(sim, object, NULL, 0);
        return FLUE_OK;
    }
    flue_keyframe *path = NULL;
    TRY(check_path(sim, keyframes, count, loop));
    TRY(memory_get(&sim->runtime.memory, count * sizeof *path, &path));
    replace_path(sim, object, memcpy(path, keyframes, count * sizeof *path), count);
    object->loops = loop;
    jump(sim, object, object_pose_on_path(object, sim->gas.time));
    return FLUE_OK;
}
