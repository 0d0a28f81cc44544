/* The particles that a tap gives. */
#ifndef ENGINE_LIQUID_BIRTHS_H
#define ENGINE_LIQUID_BIRTHS_H

#include "engine/liquid/liquids.h"

/* A tap or a drain is thickened to this inradius, in cells, so that particles cannot miss it. */
#define LEAST_OPENING 0.5f

/* A tap as it is at the end of the substep. */
typedef struct Spout {
    Shape shape;
    float velocity[3];     /* m/s */
    float own_velocity[3]; /* the same, along the shape's own axes */
} Spout;

Spout spout_of(const Liquids *liquids, const Object *tap);

/* Appends what a tap gives in a step. Returns a FLUE_WARN_ if it was held back, and otherwise 0. */
uint32_t give_liquid(Liquids *liquids, const Object *tap, LiquidStep step);

#endif
