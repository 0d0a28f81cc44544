/* The forces on the air: buoyancy, vorticity confinement, curl noise, wind and drag. */
#ifndef ENGINE_FLUID_FORCES_H
#define ENGINE_FLUID_FORCES_H

#include "engine/domain/domain.h"

/* Accelerates the air for dt from `time` on. It also applies `pressure_weight` times the gradient
 * of the last step's pressure. */
void apply_forces(Domain *domain, const flue_settings *settings, double time, float dt,
                  float pressure_weight);

/* Writes a velocity component to `out`, which may be its own array, less `pressure_weight` times
 * that gradient. `is_independent` is as in Stage. */
void kick_before_advection(const Domain *domain, int axis, float pressure_weight, Output out,
                           bool is_independent);

/* The most scratch arrays that the forces take. */
int forces_scratch_count(int dim, const flue_settings *settings);

#endif
