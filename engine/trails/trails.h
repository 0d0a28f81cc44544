/* The smoke, heat and fuel that particles leave along their way.
 *
 * Particles move after the air. One with a trail does so in short strides, and each is painted into
 * the fields as a capsule. The air has already taken its substep, so a stride is first aged: it is
 * burnt, cooled and blown along for the time from then to the substep's end. It then joins up with
 * the trail of the substep before, however long that was. */
#ifndef ENGINE_TRAILS_TRAILS_H
#define ENGINE_TRAILS_TRAILS_H

#include "engine/bodies/bodies.h"
#include "engine/detail/detail.h"

typedef struct Trails {
    const Bodies *bodies;
    Detail *detail;   /* or NULL */
    FieldSet painted; /* since it was made */
} Trails;

/* A StrideHandler, whose context is a Trails. */
void lay_trails(void *context, const Strides *strides);

/* Call it after the bodies' step, for the ghosts of what has been painted. */
void finish_trails(const Trails *trails);

/* The carried fields that a body's trails need. */
FieldSet trail_fields(const flue_body *def);

/* Whether any body has, or may get, a particle that leaves a trail. */
bool any_trails(const Bodies *bodies);

/* A box round the cells of the lattice that trails can cover in a frame of dt from `time`. */
Box reach_of_trails(const Bodies *bodies, double time, float dt);

#endif
