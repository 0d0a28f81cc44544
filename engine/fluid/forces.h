/* The forces on the air: buoyancy, vorticity confinement, curl noise, wind and drag. */
#ifndef ENGINE_FLUID_FORCES_H
#define ENGINE_FLUID_FORCES_H

#include "engine/fluid/confinement.h"

/* A substep, as the forces see it. */
typedef struct ForceStep {
    double time;           /* s, at its start */
    float dt;              /* s */
    int parts;             /* equal ones, in each of which the buoyancy is different */
    float pressure_weight; /* of the last step's pressure, whose gradient is applied too */
    float wind_push[3];    /* m/s */
    const Confinement *confinement;
} ForceStep;

/* Accelerates the air for the whole substep, but by the buoyancy of its first part alone. */
void apply_forces(Domain *domain, const flue_settings *settings, const ForceStep *step);

/* Whether that has anything to do besides the buoyancy, the pressure and the speed limit. */
bool has_forces(const Domain *domain, const flue_settings *settings, const ForceStep *step);

/* Adds the buoyancy of a later part. */
void add_buoyancy(const Domain *domain, const flue_settings *settings, const ForceStep *step,
                  int part);

/* Writes a velocity component to `out`, which may be its own array, less `pressure_weight` times
 * that gradient. `is_independent` is as in Stage. */
void kick_before_advection(const Domain *domain, int axis, float pressure_weight, Output out,
                           bool is_independent);

/* The most scratch arrays that the forces take. */
int forces_scratch_count(int dim, const flue_settings *settings);

#endif
