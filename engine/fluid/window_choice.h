/* Which cells of the lattice a gas that follows its smoke simulates. */
#ifndef ENGINE_FLUID_WINDOW_CHOICE_H
#define ENGINE_FLUID_WINDOW_CHOICE_H

#include "engine/fluid/gas.h"

/* A window's sides lie on multiples of this many cells, or on the lattice's sides. */
enum { WINDOW_BLOCK = 8 };

/* The window that a new gas has: the whole lattice, or as little as it can if it follows. */
Box first_window(const flue_grid *lattice);

/* Whether choose_window could give this box. */
bool is_possible_window(const flue_grid *lattice, Box window);

/* The window for a step of dt, which may be zero. It also holds the cells in `touched`, as if they
 * had smoke. It is the gas's present window for as long as that will do. */
Box choose_window(const Gas *gas, const Objects *objects, const flue_settings *settings,
                  Box touched, double dt);

/* Whether there is smoke against a side that is only the window's, or an emitter was on beyond one
 * in the latest substep. */
bool window_cuts_smoke(const Gas *gas, const Objects *objects, const flue_settings *settings);

#endif
