#include "engine/objects/motion.h"

#include "engine/core/numbers.h"

#include <math.h>

/* A speed is measured between two placings at most this many degrees apart. The chord is then
 * within 1.2% of the arc. */
#define LONGEST_CHORD_DEGREES 30.0

/* A keyframe's time is a float. One that is within this fraction of its time from an end of the
 * span was meant to lie on that end. */
#define KEYFRAME_ROUNDING 2e-7

/* A smooth path is measured as if it had this many straight legs between two keyframes. */
enum { LEGS_IN_CURVE = 8 };

/* A stretch of time in which an object goes straight from one pose to another. */
typedef struct Leg {
    Pose from, to;
    double start, seconds;
} Leg;

/* Visits the keyframes that lie strictly inside a span of time, and the ends of a curve's legs. */
typedef struct KeyframeWalk {
    const Object *object;
    double end; /* s */
    int next;
    double lap_start; /* s, added to a looping path's own times */
    int left;         /* one lap is enough, since the next repeats it */
} KeyframeWalk;

static double path_duration(const Object *object) {
    return (double)object->path[object->keyframe_count - 1].time - (double)object->path[0].time;
}

static int corner_count(const Object *object) {
    return (object->keyframe_count - 1) * (object->is_path_smooth ? LEGS_IN_CURVE : 1) + 1;
}

static double corner_time(const Object *object, int corner) {
    const int legs = object->is_path_smooth ? LEGS_IN_CURVE : 1;
    const flue_keyframe *before = &object->path[corner / legs];
    const double time = (double)before->time;
    return corner % legs ? time + ((double)before[1].time - time) * (corner % legs) / legs : time;
}

static KeyframeWalk keyframes_between(const Object *object, double start, double end) {
    KeyframeWalk walk = {.object = object, .end = end * (1 - KEYFRAME_ROUNDING)};
    if (!object->path) {
        return walk;
    }
    start *= 1 + KEYFRAME_ROUNDING;
    const double since_first = start - (double)object->path[0].time;
    if (object->loops && since_first > 0 && path_duration(object) > 0) {
        walk.lap_start = since_first - fmod(since_first, path_duration(object));
    }
    for (int after = corner_count(object); walk.next < after;) { /* bisection */
        const int middle = (walk.next + after) / 2;
        if (walk.lap_start + corner_time(object, middle) <= start) {
            walk.next = middle + 1;
        } else {
            after = middle;
        }
    }
    walk.left = corner_count(object) + 1;
    return walk;
}

/* Gives the next keyframe's time, or returns false if there is none. */
static bool next_keyframe(KeyframeWalk *walk, double *time) {
    const Object *object = walk->object;
    if (walk->left == 0) {
        return false;
    }
    if (walk->next == corner_count(object)) {
        if (!object->loops || object->keyframe_count == 1) {
            return false;
        }
        walk->lap_start += path_duration(object);
        walk->next = 1;
    }
    *time = walk->lap_start + corner_time(object, walk->next);
    walk->next++;
    walk->left--;
    return *time < walk->end;
}

static Leg leg_on_path(const Object *object, double start, double end) {
    Leg leg = {.from = object_pose_on_path(object, start),
               .to = object_pose_on_path(object, end),
               .start = start,
               .seconds = end - start};
    if (object->loops) {
        /* An end that lies on the seam between two laps may have come out in the other one, whole
         * turns away. The middle half of the leg is in the right lap, and says where it is. */
        const Pose early = object_pose_on_path(object, start + leg.seconds / 4);
        const Pose late = object_pose_on_path(object, end - leg.seconds / 4);
        unwrap_angles(leg.from.rotation, pose_between(&early, &late, -0.5).rotation, false);
        unwrap_angles(leg.to.rotation, pose_between(&late, &early, -0.5).rotation, false);
    }
    return leg;
}

static Shape hull_on_leg(const Objects *objects, const Object *object, const Leg *leg,
                         double fraction) {
    const Pose pose = pose_between(&leg->from, &leg->to, fraction);
    return object_hull_in(objects, object, &pose, leg->start + fraction * leg->seconds);
}

/* Raises `most` to what the object does on a leg. */
static void measure_leg(const Objects *objects, const Object *object, Leg leg, Motion *most) {
    if (!(leg.seconds > 0)) {
        return;
    }
    double squares = 0;
    for (int axis = objects->dim == 2 ? 2 : 0; axis < 3; axis++) {
        const double turn = (double)(leg.to.rotation[axis] - leg.from.rotation[axis]) +
                            (double)object->shape.spin[axis] * leg.seconds;
        squares += turn * turn;
    }
    const double degrees = sqrt(squares);
    const double fraction = degrees > LONGEST_CHORD_DEGREES ? LONGEST_CHORD_DEGREES / degrees : 1;
    const Shape from = hull_on_leg(objects, object, &leg, 0);
    const Shape to = hull_on_leg(objects, object, &leg, fraction);
    const float travel = shape_travel(&from, &to, objects->dim);
    most->speed = MAX(most->speed, travel * objects->cell_size / (float)(fraction * leg.seconds));
    most->turn_rate = MAX(most->turn_rate, (float)(degrees / leg.seconds));
}

static void measure_path(const Objects *objects, const Object *object, double start, double end,
                         Motion *most) {
    KeyframeWalk walk = keyframes_between(object, start, end);
    for (double time = 0; next_keyframe(&walk, &time); start = time) {
        measure_leg(objects, object, leg_on_path(object, start, time), most);
    }
    if (walk.left > 0) {
        measure_leg(objects, object, leg_on_path(object, start, end), most);
    }
}

Motion object_motion(const Objects *objects, const Object *object, double time, double frame_left) {
    Motion most = {0};
    if (object->path) {
        measure_path(objects, object, time, time + frame_left, &most);
    } else if (object_may_move(object)) {
        const Leg leg = {.from = object->pose,
                         .to = object->has_target ? object->target : object->pose,
                         .start = time,
                         .seconds = frame_left};
        measure_leg(objects, object, leg, &most);
    }
    most.speed += deformation_speed(&object->deformation, frame_left);
    return most;
}

/* The cells that an object covers in a pose, however it turns on its way there. A deformed shape
 * may lie off its pose, and then swings round that by up to `swing` times their distance. */
static Box box_in_pose(const Objects *objects, const Object *object, Pose pose, double time,
                       float swing) {
    const Shape hull = object_hull_in(objects, object, &pose, time);
    Shape bound = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    float pivot[3] = {0};
    for (int axis = 0; axis < MIN(objects->dim, 3); axis++) {
        pivot[axis] = pose.center[axis] / objects->cell_size;
        bound.center[axis] = hull.center[axis];
        bound.half[axis] = MAX(object->most_half_extent[axis],
                               shape_half_extent(&object->placed, objects->dim, axis));
    }
    bound.radius = swing * distance_between(pivot, hull.center);
    return shape_box(&bound, objects->dim, 0);
}

Box object_swept_box(const Objects *objects, const Object *object, double start, double end) {
    Object bounded = *object;
    object_bound_motion(objects, &bounded);
    const float degrees =
        object->deformation.forms
            ? object_motion(objects, object, start, end - start).turn_rate * (float)(end - start)
            : 0;
    const float swing = MIN(degrees * (float)(PI / 180), 2);
    const Pose *target = object->has_target ? &object->target : &object->pose;
    const Pose first = object->path ? object_pose_on_path(object, start) : object->pose;
    const Pose last = object->path ? object_pose_on_path(object, end) : *target;
    Box box = box_union(box_in_pose(objects, &bounded, first, start, swing),
                        box_in_pose(objects, &bounded, last, end, swing));
    KeyframeWalk walk = keyframes_between(object, start, end);
    for (double time = 0; next_keyframe(&walk, &time);) {
        const Pose pose = object_pose_on_path(object, time);
        box = box_union(box, box_in_pose(objects, &bounded, pose, time, swing));
    }
    return box;
}

float largest_shortcut(const Objects *objects, double time, double dt) {
    float largest = 0;
    FOR_OBJECTS (object, objects) {
        if (!is_obstacle(object)) {
            continue;
        }
        KeyframeWalk walk = keyframes_between(object, time, time + dt);
        for (double corner = 0; next_keyframe(&walk, &corner);) {
            Leg chord = {.from = object->pose,
                         .to = object_pose_on_path(object, time + dt),
                         .start = time,
                         .seconds = dt};
            unwrap_angles(chord.to.rotation, chord.from.rotation, false);
            const Pose pose = object_pose_on_path(object, corner);
            const Shape on_path = object_hull_in(objects, object, &pose, corner);
            const Shape on_chord = hull_on_leg(objects, object, &chord, (corner - time) / dt);
            largest = MAX(largest, shape_travel(&on_path, &on_chord, objects->dim));
        }
    }
    return largest;
}

static Leg latest_leg(const Objects *objects, const Object *object) {
    return (Leg){.from = object->previous_pose,
                 .to = object->pose,
                 .start = objects->step_start,
                 .seconds = objects->step_end - objects->step_start};
}

float object_travel(const Objects *objects, const Object *object) {
    const Leg leg = latest_leg(objects, object);
    Motion most = {0};
    if (object->path) {
        measure_path(objects, object, objects->step_start, objects->step_end, &most);
    } else if (object->moved || object_may_move(object)) {
        measure_leg(objects, object, leg, &most);
    }
    return (most.speed * (float)leg.seconds + deformation_travel(&object->deformation)) /
           objects->cell_size;
}

Shape object_shape_at(const Objects *objects, const Object *object, double time) {
    if (object->path) {
        const Pose pose = object_pose_on_path(object, time);
        return object_shape_in(objects, object, &pose, time);
    }
    if (!object->moved && !object_may_move(object)) {
        return object->placed;
    }
    const Leg leg = latest_leg(objects, object);
    const double fraction = (time - leg.start) / leg.seconds;
    const Pose pose = pose_between(&leg.from, &leg.to, fraction);
    return object_shape_in(objects, object, &pose, leg.start + fraction * leg.seconds);
}
