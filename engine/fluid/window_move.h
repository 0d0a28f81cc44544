/* Moves a gas to another window of its lattice.
 *
 * A gas is made afresh in the old one's place, and takes over its fields. The old one's scratch
 * arrays can be released first, and the new one has none. Those are over half of a gas, so the two
 * together need little more memory than the larger does alone. Whichever is left must get them
 * back, from gas_reserve, before it steps.
 */
#ifndef ENGINE_FLUID_WINDOW_MOVE_H
#define ENGINE_FLUID_WINDOW_MOVE_H

#include "engine/fluid/gas.h"

/* Sets the gas aside in `old`, and makes it anew on the window. Cells that it gains have the air
 * that lies beyond the window. Whether or not this fails, one of the next two must follow. */
flue_status gas_start_move(Gas *gas, Gas *old, Box window, const Objects *objects,
                           const flue_settings *settings);

/* Frees the old gas. */
void gas_finish_move(Gas *old, Objects *objects);

/* Frees the new gas, and puts the old one back. */
void gas_cancel_move(Gas *gas, const Gas *old);

#endif
