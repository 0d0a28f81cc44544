/* Smoke, heat, fuel and momentum from emitters and brushes. */
#ifndef ENGINE_OBJECTS_EMITTERS_H
#define ENGINE_OBJECTS_EMITTERS_H

#include "engine/domain/domain.h"
#include "engine/objects/fuels.h"
#include "engine/objects/objects.h"

/* What to put into the fields inside a shape. */
typedef struct Emission {
    /* By field. A carried field or a velocity component is raised to its `hold`, or lowered to it
     * if that is negative. A carried field also gains its `add`. */
    float hold[FIELD_COUNT];
    float add[FIELD_COUNT];
    float color[3]; /* of the smoke */
    bool erases;    /* all carried fields, instead */
    float growth;   /* the fraction by which what is there already grows */
    Noise noise;
    float noise_amount;
    float lit_fuel; /* if not 0, the fuel is held at this where the gas is at `ignition` or above */
    float ignition;
    float pressure_weight;    /* a held velocity yields by this much of the pressure's gradient */
    const float *gas_density; /* through which that pressure acts; or NULL */
    VaryingHold varying;      /* added to the held velocity, unless its function is NULL */
} Emission;

/* The carried fields that an emission or an emitter needs. */
FieldSet emission_fields(const Emission *emission);
FieldSet emitter_fields(const flue_emitter *emitter);

/* Applies an emission in full `softness` cells inside the shape, fading to none at its surface. */
void emit_in_shape(const Domain *domain, const Objects *objects, const Shape *shape, float softness,
                   const Emission *emission);

/* Whether it holds the air's velocity. */
bool emitter_blows(const Object *object);

/* What the emitters do in the latest substep. */
typedef struct EmitterActivity {
    bool any_is_on; /* that gives smoke, heat or fuel; all but the next member are of these */
    bool any_blows;
    bool any_changes;  /* it has rates or noise, or it moves */
    bool any_switches; /* it starts or stops inside the substep */
    float travel;      /* cells; the furthest that one goes */
    float noise_rate;  /* 1/s; the highest */
} EmitterActivity;

EmitterActivity emitter_activity(const Objects *objects);

/* A part of the latest substep. */
typedef struct EmissionSpan {
    double from, to;            /* s */
    float decayed[FIELD_COUNT]; /* the fraction of what a rate adds that has gone by the end */

    /* Held fuel that is lit is raised by this fraction more, to stand for what the emitter would
     * top up while it burns. */
    float top_up;
    float ignition; /* K */

    /* In the physical model; otherwise NULL, and power gives nothing. The volume of the fuel that
     * is added goes to FIELD_SWELLING, if the domain has that. */
    const Fuel *fuel;
} EmissionSpan;

/* These give the smoke, heat and fuel of one emitter, which need not be in the list, or of all. */
void emit_from(const Domain *domain, const Objects *objects, Object *object,
               const EmissionSpan *span);
void emit(const Domain *domain, Objects *objects, const EmissionSpan *span);

/* Holds the velocity of every emitter in the latest substep, less `pressure_weight` times the
 * gradient of the pressure, over `gas_density` unless that is NULL. True if one has just begun to
 * blow. */
bool blow(const Domain *domain, const Objects *objects, float pressure_weight,
          const float *gas_density);

/* Before split advection, which dilutes the smoke by the air that was made in the last substep. The
 * air that a normal speed makes is not clean: this gives it its share of what the emitter holds. */
void fill_outflows(const Domain *domain, const Objects *objects);

/* Before the physical model's advection. The air that an emitter blows out is cold, unless it holds
 * a temperature, and what it sucks in takes its smoke and its fuel with it. */
void exchange_air(const Domain *domain, const Objects *objects);

#endif
