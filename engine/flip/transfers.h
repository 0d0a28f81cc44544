/* Between the particles and the grid. */
#ifndef ENGINE_FLIP_TRANSFERS_H
#define ENGINE_FLIP_TRANSFERS_H

#include "engine/flip/substep.h"

enum { HAND_OVER_SCRATCH = 3 };

Sampling sampling_of(const Substep *step, float *const on_faces[3]);

/* Finishes the chain, and runs a kernel over all particles. */
void run_on_particles(const Substep *step, Kernel *kernel, const void *args);

/* Moves the particles with the grid's velocity, and keeps them within the walls. */
void advect_particles(const Substep *step);

/* Borrows `before` and fills it from the sorted particles. The grid's velocity is that, with what
 * gravity adds. */
void transfer_to_grid_and_fall(Substep *step);

/* Adds the drift to the grid's velocity, and extends that beyond the liquid for the next move. Then
 * changes the particles' velocities as the grid's has changed. It returns `before`, the
 * coefficients and the drift. */
void transfer_to_particles(Substep *step);

#endif
