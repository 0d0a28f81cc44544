/* Emitters, obstacles, taps, drains and forces, and how they move. They are placed in a lattice,
 * and every domain on that lattice can share them. A domain with another cell size needs a list of
 * its own.
 */
#ifndef ENGINE_OBJECTS_OBJECTS_H
#define ENGINE_OBJECTS_OBJECTS_H

#include "engine/core/error.h"
#include "engine/core/memory.h"
#include "engine/objects/deformation.h"

enum { MAX_OBJECTS = 4096, MAX_KEYFRAMES = 1 << 20 };

/* Of an obstacle with a start or a stop. Everything else is always present. */
typedef enum Presence { IS_PRESENT, IS_WAITING, HAS_STOPPED } Presence;

/* What the fluids do to an obstacle. In 2D it is for each metre of depth. */
typedef struct Load {
    double force[3];  /* N */
    double torque[3]; /* N m, about its centre */
} Load;

/* Over the latest frame. It changes no result, and a checkpoint does not hold it. */
typedef struct MeanLoad {
    bool is_kept;
    double seconds; /* that it covers; 0 until a step has been taken */
    Load load;
} MeanLoad;

typedef struct Object {
    flue_id id;
    int32_t kind;     /* a FLUE_KIND_ */
    flue_shape shape; /* owns its samples; `pose` replaces its centre and rotation */
    flue_emitter emitter;
    flue_obstacle obstacle;
    flue_tap tap;
    flue_drain drain;
    flue_force force; /* owns its points */

    flue_keyframe *path; /* or NULL */
    int keyframe_count;
    bool loops, is_path_smooth;
    bool has_target; /* to reach by the end of the next frame */
    Pose target;
    Deformation deformation;
    Presence presence;
    MeanLoad mean_load;

    /* At the end of the latest substep, and at its start. */
    Pose pose, previous_pose;
    Shape placed, previous;
    bool moved; /* or deformed, in that substep */

    Box band;    /* the cells within SOLID_BAND of an obstacle */
    Box changed; /* those whose solids it changed in the latest substep, by moving or stopping */

    /* Cells that it reaches from its centre along each axis, in any pose that it is heading for. */
    float most_half_extent[3];

    double volume;           /* of an emitter, in cells */
    double stamp_weight;     /* the sum of the weights that spread its rates; 0 if not known */
    float exposed;           /* the fraction of its volume that is outside solids */
    double weight_in_air;    /* the sum that spreads its power; 0 if not known */
    uint64_t weighed_solids; /* the solids_version for which those three were found */
} Object;

typedef struct Objects {
    int dim;
    float cell_size; /* m, of the lattice */
    int refinement;  /* how many times finer that is than the gas's; 0 for the gas's own */
    Object *list;    /* in order of id */
    int count, capacity;
    double step_start, step_end; /* s, of the latest substep */
    bool obstacle_started;       /* from rest, in that substep */
} Objects;

#define FOR_OBJECTS(object, objects) \
    for (Object *object = (objects)->list; object != objects_end(objects); object++)

/* Whether it is solid at any time. An emitter that collides always is. */
static inline bool can_be_obstacle(const Object *object) {
    return object->kind == FLUE_KIND_OBSTACLE || object->emitter.collide;
}

/* Whether it is solid now. */
static inline bool is_obstacle(const Object *object) {
    return can_be_obstacle(object) && object->presence == IS_PRESENT;
}

static inline Object *objects_end(const Objects *objects) {
    return objects->list ? objects->list + objects->count : NULL;
}

/* Stops the program if a domain with this cell size is about to use objects placed for another. */
static inline void ensure_same_lattice(const Objects *objects, float cell_size) {
    ENSURE(objects->cell_size == cell_size, "the objects are placed in another lattice");
}

/* The object with the lowest id above this one, or objects_end. */
Object *object_after_id(const Objects *objects, flue_id id);

/* NULL if there is none. */
Object *object_with_id(const Objects *objects, flue_id id);

/* Its shape in this pose, with the spin that it has made by `time`, and the form that it had then
 * or at the nearest time in the latest substep. */
Shape object_shape_in(const Objects *objects, const Object *object, const Pose *pose, double time);

/* The same for a rigid shape that holds all of its forms from now until the end of the frame. */
Shape object_hull_in(const Objects *objects, const Object *object, const Pose *pose, double time);

/* Its volume in cells, when it had this shape in the latest substep. */
double object_volume_as(const Objects *objects, const Object *object, const Shape *shape);

/* Its inradius in that substep. A field that deforms counts as having a thin limb. */
float object_least_inradius(const Objects *objects, const Object *object);

/* Puts an object at rest in a pose, at this time. */
void object_place(const Objects *objects, Object *object, Pose pose, double time);

/* Whether it has a target, a path, a spin or a new form. */
bool object_may_move(const Object *object);

/* Finds most_half_extent. Call it after giving the object a shape, a form, a target or a path. */
void object_bound_motion(const Objects *objects, Object *object);

/* Where its path has it at `time`. */
Pose object_pose_on_path(const Object *object, double time);

/* Moves everything on from `time` by dt, in a frame that has `frame_left` seconds to go. */
void objects_advance(Objects *objects, double time, double dt, double frame_left);

/* In the latest substep. */
bool any_obstacle_moved(const Objects *objects);

/* One component of the velocity, in m/s, of the part of an object that is now at `point`. */
float object_velocity(const Objects *objects, const Object *object, const float point[3], int axis);

/* Where a point that goes along with an object is at the end of the latest substep, given where it
 * was at the start; and the reverse. `carried` may be `point`. */
void object_carry_forwards(const Objects *objects, const Object *object, const float point[3],
                           float carried[3]);
void object_carry_back(const Objects *objects, const Object *object, const float point[3],
                       float carried[3]);

/* The same as the first, from a time inside that substep at which the object had this shape. */
void object_carry_to_end(const Objects *objects, const Object *object, const Shape *shape,
                         const float point[3], float carried[3]);

/* No point of it went further from the start of that substep to the end, in cells. */
float object_step_travel(const Objects *objects, const Object *object);

/* Whether it is a field that deformed in that substep, with velocities. */
bool object_follows_velocities(const Object *object);

/* For such an object: how far the point came that ended here, to within half a cell. It is much
 * quicker than object_carry_back. */
float object_rough_travel_to(const Objects *objects, const Object *object, const float point[3]);

/* The first frees what one object owns, and the second all of them and the list. */
void object_free(Object *object, Memory *memory);
void objects_free(Objects *objects, Memory *memory);

#endif
