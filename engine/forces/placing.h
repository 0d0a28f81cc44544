/* A force as it acts on a lattice for a span of time: where it is, and at what rates it works. */
#ifndef ENGINE_FORCES_PLACING_H
#define ENGINE_FORCES_PLACING_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"
#include "kernels/forces/kernels.h"

typedef struct PlacedForce {
    const flue_force *force;
    Stamp stamp;
    Box cells;          /* of the lattice, with a layer all round in which the weight is zero */
    float direction[3]; /* a unit vector, or zero */
    float core;         /* cells; as in GainArgs */

    RigidMotion motion; /* m/s in the latest substep; only from place_force_during */

    /* At full weight. */
    float along, inward, lift; /* m/s^2; as in GainArgs */
    float drag;                /* 1/s */
    float swelling;            /* 1/s; negative for a sink */
} PlacedForce;

static inline bool is_force(const Object *object) {
    return object->kind == FLUE_KIND_FORCE;
}

static inline bool changes_volume(const flue_force *force) {
    return force->kind == FLUE_FORCE_SINK || force->kind == FLUE_FORCE_BURST;
}

/* The fields that a force needs. */
FieldSet force_fields(const flue_force *force);

/* A span of time, in s. */
typedef struct Period {
    double from, to;
} Period;

/* The part of a period in which a force is on. Returns false if there is none, if its strengths are
 * all zero, or if the object is not a force. */
bool force_is_on(const Object *object, Period period, Period *on);

/* `shape` is the object's at some time. */
PlacedForce place_force(const Domain *domain, const Object *object, const Shape *shape);

/* Places it in the middle of a period of the latest substep. */
PlacedForce place_force_during(const Domain *domain, const Objects *objects, const Object *object,
                               Period on);

#endif
