/* Emitters and obstacles, and how they move. */
#ifndef ENGINE_OBJECTS_OBJECTS_H
#define ENGINE_OBJECTS_OBJECTS_H

#include "engine/objects/placing.h"

enum { MAX_OBJECTS = 4096, MAX_KEYFRAMES = 1 << 20 };

typedef struct Object {
    flue_id id;
    bool is_obstacle;
    flue_shape shape; /* owns its samples; `pose` replaces its centre and rotation */
    flue_emitter emitter;
    flue_obstacle obstacle;

    flue_keyframe *path;
    int keyframes;
    bool loops;
    bool has_target; /* to reach by the end of the next frame */
    Pose target;

    Pose pose, earlier_pose; /* at the end and the start of the latest substep */
    Shape placed, earlier;
    bool moved, had_moved; /* in that substep, and in the one before */

    Box box;            /* an obstacle's cells, with the band round them */
    double volume;      /* an emitter's, in cells */
    double rate_weight; /* what its rates are divided by where it stands; 0 if not known */
} Object;

/* In order of id. */
typedef struct Objects {
    Object *list;
    int count, capacity;
    double since, until; /* the latest substep */
} Objects;

#define FOR_OBJECTS(object, sim) \
    for (Object *object = (sim)->objects.list; object != objects_end(&(sim)->objects); object++)

static inline Object *objects_end(const Objects *objects) {
    return objects->list ? objects->list + objects->count : NULL;
}

/* Puts an object at rest in a pose. */
void object_place(const flue_sim *sim, Object *object, Pose pose);

/* Where its path has it at `time`. */
Pose object_pose_on_path(const Object *object, double time);

/* Moves everything on by dt, of which the frame has `left`. */
void objects_advance(flue_sim *sim, double dt, double left);

/* How fast the fastest obstacle will go in the rest of the frame, in m/s. */
float objects_speed(const flue_sim *sim, double left);

/* Whether any obstacle is moving. */
bool objects_push(const flue_sim *sim);

/* The velocity of the point of an obstacle that is now at `point`, in m/s. */
float object_velocity(const flue_sim *sim, const Object *object, const float point[3], int axis);

void object_free(flue_sim *sim, Object *object);

#endif
