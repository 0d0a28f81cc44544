/* The Lagrangian half: particles, balls and springs. They read the grid after its step, and only
 * coupling.c writes to it. Positions here are in metres. */
#ifndef ENGINE_BODIES_BODIES_H
#define ENGINE_BODIES_BODIES_H

#include "engine/bodies/contacts.h"
#include "engine/bodies/integrators.h"
#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

enum { MAX_BODIES = 4096, MAX_BALLS = 1 << 22, MAX_LINKS = 1 << 14 /* springs, or faces */ };

/* A body's arrays. The state vector and each earlier slope take six, of which 2D uses four. */
enum {
    AGE,
    HEAT,
    KNOWN,
    STATE_VECTOR,
    HISTORY = STATE_VECTOR + 6,
    BODY_ARRAYS = HISTORY + 6 * MAX_HISTORY
};

/* What changes besides the arrays. */
typedef struct BodyProgress {
    int32_t count, resets;
    int32_t grabbed; /* a point, or -1 */
    float target[3];
    int32_t method; /* that the history was made with, */
    float dt;       /* and its step */
    double owed;    /* the part of a particle that the rate has yet to give */
    uint64_t born;
} BodyProgress;

typedef struct Body {
    flue_id id;
    flue_body def; /* owns its points, springs and faces */
    bool has_source;
    flue_shape source; /* owns its samples */
    BodyProgress now;
    float *arrays; /* [BODY_ARRAYS][stride] */
    size_t stride;
    bool *has_dead; /* per block */
    float volume;   /* within the faces, at first */
    bool blew_up;   /* in this frame */
} Body;

typedef struct Bodies {
    Domain *air;
    const Objects *objects;
    const flue_settings *settings;
    double time;       /* s, at which particles are born */
    uint32_t warnings; /* FLUE_WARN_ bits of the frame under way */

    Body *list; /* in order of id */
    int count, capacity;
    Contacts contacts;
} Bodies;

static inline float *body_array(const Body *body, int array) {
    return body->arrays + (size_t)array * body->stride;
}

static inline bool is_particles(const Body *body) {
    return body->def.kind <= FLUE_BODY_EMBERS;
}

static inline int block_count(const Body *body) {
    return (body->now.count + BLOCK - 1) / BLOCK;
}

/* Copies a point out of the state vector, and back. The third numbers are zero in 2D. */
void point_get(const Body *body, int dim, int k, float position[3], float velocity[3]);
void point_put(const Body *body, int dim, int k, const float position[3], const float velocity[3]);

/* Sets up a zeroed list, which keeps the pointers. */
void bodies_init(Bodies *bodies, Domain *air, const Objects *objects,
                 const flue_settings *settings);

/* Takes a checked body at this time, with the memory that it owns if it succeeds. An id of 0 means
 * that ids have run out. */
flue_status body_insert(Bodies *bodies, Body *body, double time);
void body_remove(Bodies *bodies, Body *body);
void body_free(Bodies *bodies, Body *body);
void bodies_free(Bodies *bodies);

/* The body with the lowest id above this one, and the body with it. NULL if there is none. */
Body *body_after(const Bodies *bodies, flue_id id);
Body *body_named(const Bodies *bodies, flue_id id);

/* Puts its points back where they started. */
void body_restart(const Bodies *bodies, Body *body);

int64_t bodies_point_count(const Bodies *bodies);
uint64_t bodies_hash(const Bodies *bodies);

/* Advances them all by a frame that ends at `time`, and returns its FLUE_WARN_ bits. Call it from
 * within runtime_run. */
uint32_t bodies_step(Bodies *bodies, double time, float frame);

#endif
