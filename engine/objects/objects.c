#include "engine/objects/objects.h"

#include "engine/core/numbers.h"
#include "engine/domain/fields.h"

#include <math.h>

#define THINNEST_LIMB 2.0f /* cells of radius */

Object *object_after_id(const Objects *objects, flue_id id) {
    Object *low = objects->list;
    Object *high = objects_end(objects);
    while (low != high) { /* bisection */
        Object *middle = low + (high - low) / 2;
        if (middle->id > id) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

Object *object_with_id(const Objects *objects, flue_id id) {
    Object *object = object_after_id(objects, id - 1);
    return object != objects_end(objects) && object->id == id ? object : NULL;
}

Shape object_shape_in(const Objects *objects, const Object *object, const Pose *pose, double time) {
    const double dt = objects->step_end - objects->step_start;
    const double part = dt > 0 ? (time - objects->step_start) / dt : 1;
    return place_deformed(&object->deformation, &object->shape,
                          fraction_within(&object->deformation, part), pose, time, objects->dim,
                          objects->cell_size);
}

Shape object_hull_in(const Objects *objects, const Object *object, const Pose *pose, double time) {
    return place_hull(&object->deformation, &object->shape, pose, time, objects->dim,
                      objects->cell_size);
}

double object_volume_as(const Objects *objects, const Object *object, const Shape *shape) {
    return is_deformed(&object->deformation) ? shape_volume(shape, objects->dim) : object->volume;
}

float object_least_inradius(const Objects *objects, const Object *object) {
    const float inradius = shape_inradius(&object->placed, objects->dim);
    if (!is_deformed(&object->deformation)) {
        return inradius;
    }
    return MIN(inradius, object->placed.samples ? THINNEST_LIMB
                                                : shape_inradius(&object->previous, objects->dim));
}

void object_place(const Objects *objects, Object *object, Pose pose, double time) {
    object->deformation.previous_fraction = object->deformation.fraction;
    object->pose = object->previous_pose = pose;
    object->placed = object->previous = object_shape_in(objects, object, &pose, time);
    object->band = shape_box(&object->placed, objects->dim, SOLID_BAND);
    object->moved = false;
    object->stamp_weight = 0;
}

static Pose pose_after(const Object *object, double time, double dt, double frame_left) {
    if (object->has_target) {
        return pose_between(&object->pose, &object->target, dt / frame_left);
    }
    return object->path ? object_pose_on_path(object, time + dt) : object->pose;
}

bool object_may_move(const Object *object) {
    return object->has_target || object->path || object->deformation.is_due ||
           dot3(object->shape.spin, object->shape.spin) > 0;
}

/* Whether one of its Euler angles changes as it moves. In 2D only the last has any effect. */
static bool turns_about(const Object *object, int dim, int axis) {
    const float angle = object->pose.rotation[axis];
    bool turns = object->shape.spin[axis] != 0;
    turns |= object->has_target && object->target.rotation[axis] != angle;
    for (int k = 0; k < object->keyframe_count; k++) {
        turns |= object->path[k].rotation[axis] != angle;
    }
    return turns && (dim == 3 || axis == 2);
}

void object_bound_motion(const Objects *objects, Object *object) {
    const int dim = objects->dim;
    const Shape shape = object_hull_in(objects, object, &object->pose, 0);
    const bool turns[3] = {turns_about(object, dim, 0), turns_about(object, dim, 1),
                           turns_about(object, dim, 2)};
    for (int axis = 0; axis < dim; axis++) {
        /* Turning about an axis keeps the extent along it, unless a later angle tilts the result.
         */
        bool keeps_extent = !turns[(axis + 1) % 3] && !turns[(axis + 2) % 3];
        for (int later = axis + 1; later < 3; later++) {
            keeps_extent &= !turns[axis] || object->pose.rotation[later] == 0;
        }
        object->most_half_extent[axis] =
            keeps_extent ? shape_half_extent(&shape, dim, axis) : shape_circumradius(&shape);
    }
}

static void move(const Objects *objects, Object *object, double dt, double frame_left) {
    object->pose = pose_after(object, objects->step_start, dt, frame_left);
    if (object->path && object->loops) { /* its angles may have dropped whole turns */
        unwrap_angles(object->previous_pose.rotation, object->pose.rotation, false);
    }
    object->placed = object_shape_in(objects, object, &object->pose, objects->step_end);
    object->moved = is_deformed(&object->deformation) || object_step_travel(objects, object) > 0;
    object->has_target &= dt < frame_left;
    if (object->moved) {
        object->stamp_weight = 0;
    }
    if (is_deformed(&object->deformation)) {
        object->volume = shape_volume(&object->placed, objects->dim);
    }
}

void objects_advance(Objects *objects, double time, double dt, double frame_left) {
    objects->step_start = time;
    objects->step_end = time + dt;
    objects->obstacle_started = false;
    FOR_OBJECTS (object, objects) {
        const bool was_moving = object->moved;
        object->previous_pose = object->pose;
        object->previous = object->placed;
        object->moved = false;
        object->changed = (Box){0};
        const bool may_move = object_may_move(object);
        deformation_advance(&object->deformation, &object->shape, objects->dim, objects->cell_size,
                            dt, frame_left);
        if (may_move) {
            move(objects, object, dt, frame_left);
        }
        if (is_obstacle(object) && (object->moved || was_moving)) {
            const Box band = shape_box(&object->placed, objects->dim, SOLID_BAND);
            object->changed = box_union(object->band, band);
            object->band = band;
            objects->obstacle_started |= !was_moving;
        }
    }
}

bool any_obstacle_moved(const Objects *objects) {
    FOR_OBJECTS (object, objects) {
        if (is_obstacle(object) && object->moved) {
            return true;
        }
    }
    return false;
}

void object_free(Object *object, Memory *memory) {
    deformation_free(&object->deformation, memory);
    memory_release(memory, object->path);
    memory_release(memory, (void *)object->force.points);
    memory_release(memory, (void *)object->shape.samples);
}

void objects_free(Objects *objects, Memory *memory) {
    FOR_OBJECTS (object, objects) {
        object_free(object, memory);
    }
    memory_release(memory, objects->list);
}
