/* The velocity that buoyancy and the stored pressure give the physical model's gas. */
#ifndef ENGINE_FLUID_GAS_KICK_H
#define ENGINE_FLUID_GAS_KICK_H

#include "engine/domain/domain.h"

typedef struct GasKick {
    float pressure_weight; /* of its gradient */
    const float *gas_density;
    float lift; /* m/s; gravity times the time for which it acts */
} GasKick;

/* Writes one component to `out`. */
void kick_gas_component(const Domain *domain, int axis, GasKick gas_kick, Output out,
                        bool is_independent);

void kick_gas(const Domain *domain, GasKick gas_kick);

#endif
