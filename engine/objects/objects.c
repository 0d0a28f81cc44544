#include "engine/sim.h"

#include <math.h>

static Shape placed_at(const flue_sim *sim, const Object *object, const Pose *pose, double time) {
    return place_shape(&object->shape, pose, time, sim->grid.dim, sim->cell_size);
}

void object_place(const flue_sim *sim, Object *object, Pose pose) {
    object->pose = object->earlier_pose = pose;
    object->placed = object->earlier = placed_at(sim, object, &pose, sim->progress.time);
    object->box = shape_box(&object->placed, sim->grid.dim, SOLID_BAND);
    object->moved = false;
    object->rate_weight = 0;
}

static Pose pose_of(const flue_keyframe *key) {
    return pose_make(key->center, key->rotation);
}

Pose object_pose_on_path(const Object *object, double time) {
    const flue_keyframe *before = object->path, *after = object->path + object->keyframes - 1;
    const double start = (double)before->time, length = (double)after->time - start;
    if (object->loops && time > start && length > 0) {
        time = start + fmod(time - start, length);
    }
    if (time <= start || length == 0) {
        return pose_of(before);
    }
    while (after - before > 1) {
        const flue_keyframe *middle = before + (after - before) / 2;
        *((double)middle->time <= time ? &before : &after) = middle;
    }
    const Pose from = pose_of(before), to = pose_of(after);
    return pose_between(&from, &to,
                        (time - (double)before->time) / (double)(after->time - before->time));
}

static Pose pose_after(const flue_sim *sim, const Object *object, double dt, double left) {
    return object->has_target ? pose_between(&object->pose, &object->target, dt / left)
           : object->path     ? object_pose_on_path(object, sim->progress.time + dt)
                              : object->pose;
}

static bool may_move(const Object *object) {
    return object->has_target || object->path || dot3(object->shape.spin, object->shape.spin) > 0;
}

void objects_advance(flue_sim *sim, double dt, double left) {
    sim->objects.since = sim->progress.time;
    sim->objects.until = sim->progress.time + dt;
    FOR_OBJECTS (object, sim) {
        object->earlier_pose = object->pose;
        object->earlier = object->placed;
        object->had_moved = object->moved;
        object->moved = false;
        if (may_move(object)) {
            object->pose = pose_after(sim, object, dt, left);
            if (object->path && object->loops) { /* its angles may have dropped whole turns */
                restate_angles(object->earlier_pose.rotation, object->pose.rotation, false);
            }
            object->placed = placed_at(sim, object, &object->pose, sim->objects.until);
            object->moved = shape_travel(&object->earlier, &object->placed, sim->grid.dim) > 0;
            object->has_target &= dt < left;
            object->rate_weight = object->moved ? 0 : object->rate_weight;
        }
    }
}

float objects_speed(const flue_sim *sim, double left) {
    float fastest = 0;
    FOR_OBJECTS (object, sim) {
        if (object->is_obstacle && may_move(object)) {
            const Pose pose = pose_after(sim, object, left, left);
            const Shape end = placed_at(sim, object, &pose, sim->progress.time + left);
            const float travel = shape_travel(&object->placed, &end, sim->grid.dim);
            fastest = MAX(fastest, travel * sim->cell_size / (float)left);
        }
    }
    return fastest;
}

bool objects_push(const flue_sim *sim) {
    FOR_OBJECTS (object, sim) {
        if (object->is_obstacle && object->moved) {
            return true;
        }
    }
    return false;
}

/* Half of the turn from one placing to the other, less half of the turn back, is the tangent. */
float object_velocity(const flue_sim *sim, const Object *object, const float point[3], int axis) {
    if (!object->moved) {
        return 0;
    }
    const Shape *now = &object->placed, *then = &object->earlier;
    const float arm[3] = {point[0] - now->center[0], point[1] - now->center[1],
                          point[2] - now->center[2]};
    float shift = now->center[axis] - then->center[axis];
    for (int k = 0; k < 3; k++) {
        shift += (now->axes[k][axis] * dot3(then->axes[k], arm) -
                  then->axes[k][axis] * dot3(now->axes[k], arm)) /
                 2;
    }
    const double speed =
        (double)(shift * sim->cell_size) / MAX(sim->objects.until - sim->objects.since, 1e-12);
    return (float)CLAMP(speed, (double)-SPEED_LIMIT, (double)SPEED_LIMIT);
}

void object_free(flue_sim *sim, Object *object) {
    memory_release(&sim->runtime.memory, object->path);
    memory_release(&sim->runtime.memory, (void *)object->shape.samples);
}
