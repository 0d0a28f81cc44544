/* Smoke, heat, fuel and momentum from emitters and brushes. */
#ifndef ENGINE_OBJECTS_EMITTERS_H
#define ENGINE_OBJECTS_EMITTERS_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* What to put into the fields inside a shape. */
typedef struct Emission {
    /* By field. A carried field or a velocity component is raised to its `hold`, or lowered to it
     * if that is negative. A carried field also gains its `add`. */
    float hold[FIELD_COUNT];
    float add[FIELD_COUNT];
    float color[3]; /* of the smoke */
    bool erases;    /* all carried fields, instead */
    Noise noise;
    float noise_amount;
} Emission;

/* The carried fields that an emission or an emitter needs. */
FieldSet emission_fields(const Emission *emission);
FieldSet emitter_fields(const flue_emitter *emitter);

/* Applies an emission in full `softness` cells inside the shape, fading to none at its surface. */
void emit_in_shape(const Domain *domain, const Objects *objects, const Shape *shape, float softness,
                   const Emission *emission);

/* The highest speed that an emitter holds at some time between these two, in m/s. */
float fastest_jet_speed(const Objects *objects, double from, double to);

/* What the emitters do in the latest substep. */
typedef struct EmitterActivity {
    bool any_is_on;
    bool any_changes; /* it has rates or noise, or it moves, starts or stops */
    float travel;     /* cells; the furthest that one goes */
    float noise_rate; /* 1/s; the highest */
} EmitterActivity;

EmitterActivity emitter_activity(const Objects *objects);

/* A part of the latest substep. */
typedef struct EmissionSpan {
    double from, to;            /* s */
    float decayed[FIELD_COUNT]; /* the fraction of what a rate adds that has gone by the end */
} EmissionSpan;

/* Gives the smoke, heat and fuel of every emitter. */
void emit(const Domain *domain, Objects *objects, const EmissionSpan *span);

/* Holds the velocity of every emitter in the latest substep. True if one has just begun to blow. */
bool blow(const Domain *domain, const Objects *objects);

#endif
