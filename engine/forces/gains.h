/* The sum of the forces that accelerate or slow a fluid, at the centres of cells.
 *
 * Forces that overlap are added up before they are applied, so that a drag acts on a push exactly,
 * whichever comes first. Those that lie apart are in boxes of their own, and the cells between
 * them cost nothing. */
#ifndef ENGINE_FORCES_GAINS_H
#define ENGINE_FORCES_GAINS_H

#include "engine/forces/placing.h"

typedef enum Fluid { FLUID_AIR, FLUID_LIQUID } Fluid;

/* The arrays hold values only in the boxes, which do not overlap. They are zero in a box's
 * outermost cells, unless those are the last that were asked for. */
typedef struct Gains {
    BoxList boxes;
    float *gain[3]; /* m/s that the fluid would gain with no drag; with ghosts along its own axis */
    float *drag;    /* its rate times the time for which it acts; NULL if no force has any */
} Gains;

/* Finds them within some cells of the window, for a period of the latest substep. Return them after
 * use. A force with a mask does not act on a liquid. */
Gains find_gains(Domain *domain, const Objects *objects, Fluid fluid, Period period, Box cells);
void return_gains(Domain *domain, const Gains *gains);

/* The most scratch arrays that they take. */
int gains_scratch_count(int dim);

/* The number of sizes of eddy that a lattice can hold, and how often the pattern of one changes. */
int usable_octaves(const flue_force *force, float cell_size);
float octave_rate(const flue_force *force, int octave);

#endif
