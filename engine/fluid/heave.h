/* The velocity that buoyancy and the stored pressure give the physical model's gas. */
#ifndef ENGINE_FLUID_HEAVE_H
#define ENGINE_FLUID_HEAVE_H

#include "engine/domain/domain.h"

typedef struct Heave {
    float pressure_weight; /* of its gradient */
    const float *gas_density;
    float lift; /* m/s; gravity times the time for which it acts */
} Heave;

/* Writes one component to `out`. */
void heave_component(const Domain *domain, int axis, Heave heave, Output out, bool is_independent);

void heave_gas(const Domain *domain, Heave heave);

#endif
