/* One body: a set of particles, a set of balls, or the points of a soft body joined by springs.
 * Positions are in metres from the lattice's corner. */
#ifndef ENGINE_BODIES_BODY_H
#define ENGINE_BODIES_BODY_H

#include "engine/bodies/integrators.h"
#include "engine/core/memory.h"
#include "engine/objects/deformation.h"

/* A point further out than this, or faster, has blown up. Its square is still a finite float. */
#define BLOWN_UP 1e15f
#define BLOWN_UP_SQUARED 1e30f

/* A body's arrays, each with one float for each point. Checkpoints hold them in this order. */
enum {
    POINT_AGE,            /* s */
    POINT_TEMPERATURE,    /* K above ambient */
    POINT_HISTORY_LENGTH, /* see OdeSystem */
    POINT_STATE,          /* a StateVector, of which 2D uses four components */
    POINT_HISTORY = POINT_STATE + MAX_COMPONENTS, /* a StateVector for each earlier derivative */
    POINT_ARRAYS = POINT_HISTORY + MAX_COMPONENTS * MAX_HISTORY
};

enum { NOT_GRABBED = -1 };

enum { TRAIL_VALUES = 3 }; /* density, temperature and fuel */

typedef struct StrideEnd {
    float position[3];
    float age;    /* s */
    float warmth; /* an ember's temperature, as a fraction of the body's; 1 for other particles */

    /* For the trails to fill in: what has become of the trail there by the end of the substep. */
    float drift[3];
    float values[TRAIL_VALUES];
} StrideEnd;

/* The straight way that a particle with a trail has just gone, whether or not it survived. */
typedef struct Stride {
    StrideEnd ends[2];
    bool is_near_solid; /* also for the trails */
} Stride;

/* Strides that one body's particles took at the same time. */
typedef struct Strides {
    const flue_body *def;
    Stride *list;
    int count;
    float seconds;
    float time_left; /* s from their end to that of the air's substep */
} Strides;

typedef void StrideHandler(void *context, const Strides *strides);

/* A substep of the air, which the bodies follow. Times are in seconds. */
typedef struct BodyStep {
    double end;
    float dt;
    float frame, frame_left; /* the frame's length, and how much of it comes after this substep */
    struct Liquids *liquids; /* NULL if there are none */
    StrideHandler *lay_trails;
    void *context; /* for that */
} BodyStep;

typedef struct Body {
    flue_id id;
    flue_body def; /* owns its points, springs and faces */

    int32_t count; /* of points that are alive */
    float *arrays; /* [POINT_ARRAYS][stride] */
    size_t stride;
    int32_t integrator; /* the FLUE_INTEGRATOR_ that made the history, and takes the next step */
    float dt;           /* s, the length of its substeps */

    /* Particles. */
    bool has_source;
    flue_shape source; /* owns its samples */
    bool source_moves; /* in this frame or the next, from source_start to where it is */
    Pose source_start;
    Deformation source_deformation;
    double spawn_remainder; /* the fraction of a particle that is carried over to the next step */
    uint64_t spawn_count;   /* attempts so far, which seeds the next */
    Stride *strides;        /* one for each particle; NULL unless the body has had trails */
    bool *block_has_dead;   /* for each block, whether a particle has died and is still there */

    /* Balls and soft bodies. */
    int32_t grabbed_point; /* or NOT_GRABBED */
    float grab_target[3];  /* m */

    /* Soft bodies. */
    float rest_volume; /* m^3 inside the faces at the start; negative if they face inwards */
    int32_t resets;    /* times that it has blown up */
    bool blew_up;      /* in this step */
} Body;

/* One of the POINT_ arrays. */
static inline float *body_array(const Body *body, int array) {
    return body->arrays + (size_t)array * body->stride;
}

/* The StateVector that begins at one of the POINT_ arrays, from the point `first` on. */
static inline StateVector body_vector(const Body *body, int array, int first) {
    StateVector vector;
    for (int c = 0; c < MAX_COMPONENTS; c++) {
        vector.component[c] = body_array(body, array + c) + first;
    }
    return vector;
}

static inline bool body_is_particles(const Body *body) {
    return body->def.kind <= FLUE_BODY_EMBERS;
}

/* Balls and springs may have been given a source too, but they never use it. */
static inline bool body_uses_source(const Body *body) {
    return body->has_source && body_is_particles(body);
}

static inline bool leaves_trails(const flue_body *def) {
    return def->kind <= FLUE_BODY_EMBERS &&
           (def->trail_density > 0 || def->trail_temperature > 0 || def->trail_fuel > 0);
}

/* False for tracers, whose state is only a position. */
static inline bool body_has_velocity(const Body *body) {
    return body->def.kind != FLUE_BODY_TRACERS;
}

static inline bool body_has_drag(const Body *body) {
    return body->def.drag > 0 || body->def.quadratic_drag > 0;
}

static inline int body_block_count(const Body *body) {
    return (body->count + BLOCK_POINTS - 1) / BLOCK_POINTS;
}

/* Allocates the arrays for as many points as the definition allows. */
flue_status body_allocate(Body *body, Memory *memory);

/* Allocates its strides, unless it has them. */
flue_status body_reserve_strides(Body *body, Memory *memory);

/* Touches the part of its arrays that steps with this FLUE_INTEGRATOR_ are expected to use. */
void body_touch_arrays(const Body *body, int dim, int32_t integrator);

/* Frees all that a body owns, even if it was only partly made. */
void body_free(Body *body, Memory *memory);

/* Reads point k. Components that it does not have, such as z in 2D, are zero. */
void body_get_point(const Body *body, int dim, int k, float position[3], float velocity[3]);

/* Writes point k. That breaks its smooth path, so it also restarts a multistep method. */
void body_set_point(const Body *body, int dim, int k, const float position[3],
                    const float velocity[3]);

/* Puts the points where the definition starts them. */
void body_reset_points(Body *body, int dim);

#endif
