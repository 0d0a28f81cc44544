/* The stages of a step of SPH, in their order. Each needs those before it to have run. */
#ifndef ENGINE_SPH_STAGES_H
#define ENGINE_SPH_STAGES_H

#include "engine/sph/workspace.h"

/* The part of the last step's pressure that a solve starts from. What it leaves out must exceed the
 * solver's PUSH_RATE, or sound waves in a deep tank grow. */
#define WARM_START 0.7f

/* Copies the particles into the workspace, and links each to its neighbours and its walls. */
void link_particles(const SphStep *step);

/* A MeetWalls, whose context is the step. */
int meet_walls(const void *context, int particle, int32_t *neighbors, int count);

/* Finds the densities, and predicts the velocity from gravity and smoothing. Returns the mean
 * compression. */
double find_densities(const SphStep *step);

/* These add to the predicted velocity. The last returns false if a viscosity was cut. */
void cancel_shear_stress(const SphStep *step);
void add_surface_tension(const SphStep *step);
void confine_vorticity(const SphStep *step);
bool add_viscosity(const SphStep *step);

/* Sets the workspace's velocity to the predicted one, plus what the last step's pressure adds. */
void apply_old_pressure(const SphStep *step);

/* Solves for the pressure, and leaves the velocity that it gives in the workspace. */
void solve_pressure(const SphStep *step, flue_stats *stats);

/* Fills FIELD_LIQUID_PRESSURE from the solution, before the particles move. */
void transfer_pressure_to_grid(const SphStep *step);

#endif
