/* The public calls that read, replace and move the shape of an emitter, an obstacle or a source of
 * particles. A stored rotation leaves out the spin since time zero, and a caller's includes it. */
#include "engine/api/objects.h"

#include <math.h>
#include <string.h>

#define MAX_KEYFRAME_TIME 1e9 /* s */

/* Degrees by which a looping path may miss a whole number of turns, to allow for rounding. */
#define LOOP_ANGLE_TOLERANCE 0.01f

/* The body with this id, if its particles are born in a shape, and otherwise NULL. */
static Body *body_with_source(const flue_sim *sim, flue_id id) {
    Body *body = sim ? body_with_id(&sim->bodies, id) : NULL;
    return body && body->has_source ? body : NULL;
}

/* Moves the centre of a shape that is in its pose to where its present form has its middle. */
static void add_middle(const flue_sim *sim, const Deformation *deformation, flue_shape *shape) {
    if (deformation->forms) {
        const Pose pose = pose_make(shape->center, shape->rotation);
        const Shape placed =
            place_deformed(deformation, shape, 1, &pose, sim->gas.time, sim_dim(sim), 1);
        memcpy(shape->center, placed.center, sizeof(float) * (size_t)sim_dim(sim));
    }
}

flue_status flue_get_shape(flue_sim *sim, flue_id id, flue_shape *shape) {
    const Body *body = body_with_source(sim, id);
    flue_shape current;
    if (body) {
        current = body->source;
        add_middle(sim, &body->source_deformation, &current);
    } else {
        Object *object = NULL;
        TRY(find_object(sim, id, &object));
        current = object->shape;
        memcpy(current.center, object->pose.center, sizeof current.center);
        memcpy(current.rotation, object->pose.rotation, sizeof current.rotation);
        add_middle(sim, &object->deformation, &current);
    }
    add_spin(current.rotation, current.spin, sim->gas.time);
    return copy_out(FLUE_STRUCT_SHAPE, &current, shape, &sim->error);
}

/* Frees those of an object's path, forms and samples that `kept` does not share. */
static void free_unshared(flue_sim *sim, Object *object, const Object *kept) {
    if (object->deformation.forms != kept->deformation.forms) {
        deformation_free(&object->deformation, &sim->runtime.memory);
    }
    if (object->path != kept->path) {
        memory_release(&sim->runtime.memory, object->path);
    }
    if (object->shape.samples != kept->shape.samples) {
        memory_release(&sim->runtime.memory, (void *)object->shape.samples);
    }
}

/* Puts a changed copy in an object's place, or discards the copy if there is no room for it. */
static flue_status replace_object(flue_sim *sim, Object *object, Object *changed) {
    const flue_status status = reserve_solids_for(sim, changed);
    if (status != FLUE_OK) {
        free_unshared(sim, changed, object);
        return status;
    }
    free_unshared(sim, object, changed);
    *object = *changed;
    return FLUE_OK;
}

static Object with_path(const Object *object, flue_keyframe *path, size_t count) {
    Object copy = *object;
    copy.path = path;
    copy.keyframe_count = (int)count;
    copy.is_path_smooth = false;
    return copy;
}

/* Replaces an object with a copy that is put in a pose at once and at rest, so that it pushes no
 * fluid. */
static flue_status teleport(flue_sim *sim, Object *object, Object *changed, Pose pose) {
    const Box old_band = object->band;
    changed->has_target = false;
    object_place(&sim->objects, changed, pose, sim->gas.time);
    TRY(replace_object(sim, object, changed));
    place_solids_for(sim, object, old_band);
    return FLUE_OK;
}

/* Checks a caller's shape, and puts a copy of it in place of `shape`. */
static flue_status replace_shape(flue_sim *sim, flue_shape *shape, const flue_shape *given) {
    flue_shape checked;
    TRY(copy_shape_in(sim, given, &checked));
    memory_release(&sim->runtime.memory, (void *)shape->samples);
    *shape = checked;
    return FLUE_OK;
}

flue_status flue_set_shape(flue_sim *sim, flue_id id, const flue_shape *shape) {
    Body *body = body_with_source(sim, id);
    if (body) {
        TRY(replace_shape(sim, &body->source, shape));
        body->source_moves = false;
        deformation_free(&body->source_deformation, &sim->runtime.memory);
        return FLUE_OK;
    }
    Object *object = NULL;
    TRY(find_object(sim, id, &object));
    Object changed = with_path(object, NULL, 0);
    changed.deformation = (Deformation){0};
    TRY(copy_shape_in(sim, shape, &changed.shape));
    TRY(teleport(sim, object, &changed, pose_make(changed.shape.center, changed.shape.rotation)));
    object->volume = shape_volume(&object->placed, sim_dim(sim));
    return FLUE_OK;
}

/* `rotation` may be NULL. */
static flue_status check_pose(flue_sim *sim, const float center[3], const float rotation[3]) {
    TRY(check_numbers("center", center, 3, -MAX_DISTANCE, MAX_DISTANCE, &sim->error));
    return rotation ? check_numbers("rotation", rotation, 3, -MAX_ANGLE, MAX_ANGLE, &sim->error)
                    : FLUE_OK;
}

/* The pose to store for a caller's centre and rotation. A NULL rotation keeps the stored one. */
static Pose requested_pose(const float center[3], const float rotation[3],
                           const float stored_rotation[3], const float spin[3], double time) {
    Pose pose = pose_make(center, rotation ? rotation : stored_rotation);
    add_spin(pose.rotation, spin, rotation ? -time : 0);
    return pose;
}

/* Spin is added to the Euler angles, so it would act differently on the flipped set. */
static bool may_flip_angles(const flue_sim *sim, const float spin[3]) {
    return sim_dim(sim) == 3 && dot3(spin, spin) == 0;
}

/* A source reads as being in its new pose at once, and gives particles all along the way to it. One
 * that has yet to take a step is only being put in its place. */
static void move_source(const flue_sim *sim, Body *body, const float center[3],
                        const float rotation[3]) {
    flue_shape *source = &body->source;
    if (!body->source_moves && body->dt > 0) {
        body->source_start = pose_make(source->center, source->rotation);
        body->source_moves = true;
    }
    const Pose pose =
        requested_pose(center, rotation, source->rotation, source->spin, sim->gas.time);
    memcpy(source->center, pose.center, sizeof pose.center);
    memcpy(source->rotation, pose.rotation, sizeof pose.rotation);
    unwrap_angles(body->source_start.rotation, pose.rotation, may_flip_angles(sim, source->spin));
}

flue_status flue_move(flue_sim *sim, flue_id id, const float center[3], const float rotation[3]) {
    Body *body = body_with_source(sim, id);
    if (body) {
        TRY(check_pose(sim, center, rotation));
        move_source(sim, body, center, rotation);
        return FLUE_OK;
    }
    Object *object = NULL;
    TRY(find_object(sim, id, &object));
    TRY(check_pose(sim, center, rotation));
    const float *spin = object->shape.spin;
    const Pose *latest = object->has_target ? &object->target : &object->pose;
    Pose target = requested_pose(center, rotation, latest->rotation, spin, sim->gas.time);
    Object changed = with_path(object, NULL, 0);
    unwrap_angles(changed.pose.rotation, target.rotation, may_flip_angles(sim, spin));
    changed.target = target;
    changed.has_target = true;
    return replace_object(sim, object, &changed);
}

/* Whether two keyframes have the same centre, and angles that differ by whole turns. */
static bool is_same_pose(const flue_keyframe *first, const flue_keyframe *last, int dim) {
    for (int axis = 0; axis < 3; axis++) {
        const bool can_move = axis < dim;
        const bool can_turn = dim == 3 || axis == 2;
        const float angle = remainderf(last->rotation[axis] - first->rotation[axis], 360);
        if ((can_move && first->center[axis] != last->center[axis]) ||
            (can_turn && fabsf(angle) > LOOP_ANGLE_TOLERANCE)) {
            return false;
        }
    }
    return true;
}

static flue_status check_path(flue_sim *sim, const flue_keyframe *keyframes, size_t count,
                              bool loop) {
    REQUIRE(sim, keyframes);
    if (count > MAX_KEYFRAMES) {
        return report(&sim->error, FLUE_ERROR_LIMIT, "the limit is %d keyframes", MAX_KEYFRAMES);
    }
    for (size_t k = 0; k < count; k++) {
        TRY(check_numbers("a keyframe's time", &keyframes[k].time, 1, -MAX_KEYFRAME_TIME,
                          MAX_KEYFRAME_TIME, &sim->error));
        TRY(check_pose(sim, keyframes[k].center, keyframes[k].rotation));
        if (k > 0 && keyframes[k].time <= keyframes[k - 1].time) {
            return REFUSE(&sim->error, "path: keyframe %zu is not later than the one before",
                          k + 1);
        }
    }
    if (loop && !is_same_pose(&keyframes[0], &keyframes[count - 1], sim_dim(sim))) {
        return REFUSE(&sim->error,
                      "path: one that loops must end where it starts, after whole turns");
    }
    return FLUE_OK;
}

static flue_status set_path(flue_sim *sim, flue_id id, const flue_keyframe *keyframes, size_t count,
                            bool loop, bool is_smooth) {
    Object *object = NULL;
    TRY(find_object(sim, id, &object));
    if (count == 0) {
        const Object changed = with_path(object, NULL, 0);
        free_unshared(sim, object, &changed);
        *object = changed;
        return FLUE_OK;
    }
    flue_keyframe *path = NULL;
    TRY(check_path(sim, keyframes, count, loop));
    TRY(memory_get(&sim->runtime.memory, count * sizeof *path, &path));
    memcpy(path, keyframes, count * sizeof *path);
    Object changed = with_path(object, path, count);
    changed.loops = loop;
    changed.is_path_smooth = is_smooth;
    return teleport(sim, object, &changed, object_pose_on_path(&changed, sim->gas.time));
}

flue_status flue_set_path(flue_sim *sim, flue_id id, const flue_keyframe *keyframes, size_t count,
                          int32_t loop) {
    return set_path(sim, id, keyframes, count, loop, false);
}

flue_status flue_set_smooth_path(flue_sim *sim, flue_id id, const flue_keyframe *keyframes,
                                 size_t count, int32_t loop) {
    return set_path(sim, id, keyframes, count, loop, true);
}
