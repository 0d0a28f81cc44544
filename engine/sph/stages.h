/* The stages of a step of SPH, in their order. Each needs those before it to have run. */
#ifndef ENGINE_SPH_STAGES_H
#define ENGINE_SPH_STAGES_H

#include "engine/sph/workspace.h"

/* The part of a compression that one step undoes. All of it would leave the particles with the
 * speed of that push, and they would bounce. */
#define PUSH_RATE 0.25f

/* The part of the last step's pressure that a solve starts from. What it leaves out must exceed
 * PUSH_RATE, or sound waves in a deep tank grow. */
#define WARM_START 0.7f

/* Plans the next of the steps that are left of a substep, which may be up to `most_steps`. */
SphStep plan_step(Sph *sph, Liquids *liquids, double seconds_left, int most_steps,
                  flue_stats *stats);

/* Plans a step in which no time passes. It starts from rest, unless its damping is then lowered. */
SphStep plan_settling_step(Sph *sph, Liquids *liquids);

/* Copies the particles into the workspace. */
void pack_particles(const SphStep *step);

/* Links each particle to its neighbours and its walls, finds its density, and predicts its velocity
 * from gravity and smoothing. Sets the step's reach, and returns the mean compression. */
double find_densities(SphStep *step);

/* These add to the predicted velocity. The last returns false if a viscosity was cut. */
void add_surface_tension(const SphStep *step);
void confine_vorticity(const SphStep *step);
bool add_viscosity(const SphStep *step);

/* For viscosity: cancels the shear stress of the last step's pressure in the predicted velocity,
 * and sets the workspace's velocity to that plus a part of what the pressure adds. */
void apply_old_pressure(const SphStep *step, float part);

/* Solves for the pressure, and leaves the velocity that it gives in the workspace. */
void solve_pressure(const SphStep *step, flue_stats *stats);

/* Fills FIELD_LIQUID_PRESSURE from the solution, before the particles move. */
void transfer_pressure_to_grid(const SphStep *step);

/* Moves a block's particles, keeps them within the walls, and stores their new state where the
 * arguments say. Those of move_args store it in the particles. */
SphMoveArgs move_args(const SphStep *step);
void move_block(const SphStep *step, SphMoveArgs args, const Span *span);

#endif
