/* The Lagrangian half of a simulation: the list of its particles, balls and soft bodies. They read
 * the air and the liquids after their steps. Only coupling.c and splashes.c write to those. */
#ifndef ENGINE_BODIES_BODIES_H
#define ENGINE_BODIES_BODIES_H

#include "engine/bodies/body.h"
#include "engine/bodies/contacts.h"
#include "engine/liquid/liquids.h"

enum {
    MAX_BODIES = 4096,
    MAX_BALLS = 1 << 22,   /* in all bodies together */
    MAX_SPRINGS = 1 << 14, /* in one body */
    MAX_FACES = 1 << 14    /* in one body */
};

typedef struct Bodies {
    Domain *air;
    const Objects *objects;
    const flue_settings *settings;

    Body *list; /* in order of id */
    int count, capacity;
    Contacts contacts; /* of the balls of all bodies */

    /* Of the step that is under way. */
    const Liquids *liquids; /* or NULL */
    int substeps;           /* that balls and soft bodies take in it */
    float frame_left;       /* s, after it */
} Bodies;

/* Sets up a zeroed list, which keeps the pointers. */
void bodies_init(Bodies *bodies, Domain *air, const Objects *objects,
                 const flue_settings *settings);
void bodies_free(Bodies *bodies);

/* Adds a body that has an id, a checked definition and perhaps a source, and is otherwise zero. It
 * starts at `time`. On success the list owns its memory; on failure the caller must free it. An id
 * of 0 means that ids have run out, and is refused. */
flue_status bodies_add(Bodies *bodies, Body *body, double time);

/* Frees a body of the list, and moves the later ones down. */
void bodies_remove(Bodies *bodies, Body *body);

/* The body with this id, or NULL. */
Body *body_with_id(const Bodies *bodies, flue_id id);

/* The body with the lowest id above this one, or NULL. */
Body *body_after_id(const Bodies *bodies, flue_id id);

/* The points that are alive, in all bodies. */
int64_t bodies_point_count(const Bodies *bodies);

/* A hash of every point's position and velocity. */
uint64_t bodies_hash(const Bodies *bodies);

/* Advances all bodies through a substep that the air has just taken, and returns its FLUE_WARN_
 * bits. Call it from within runtime_run. */
uint32_t bodies_step(Bodies *bodies, BodyStep step);

#endif
