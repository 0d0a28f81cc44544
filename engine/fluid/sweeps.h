/* Split advection of the velocity, and what its sweeps share with those of the scalars. */
#ifndef ENGINE_FLUID_SWEEPS_H
#define ENGINE_FLUID_SWEEPS_H

#include "engine/fluid/gas_kick.h"
#include "kernels/split.h"

/* The lines along an axis of the nodes of a stagger, for a step of dt. */
SweepAxis sweep_axis(const Domain *domain, int axis, int stagger, float dt);

/* Sets what a stage needs to know of a kernel that reads `nodes` nodes along the axis. */
void set_sweep_reach(Stage *stage, int axis, int nodes);

/* Advects the velocity for dt, after it has taken the early part of the pressure and of the
 * lift. In the simple model `early` has no density and no lift. */
void sweep_velocity(Domain *domain, float dt, GasKick early);

static inline int sweep_scratch_count(int dim) {
    return dim + 1; /* the traces' speed along each axis, and the component that is being swept */
}

#endif
