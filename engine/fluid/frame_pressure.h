/* The pressure that users read. An obstacle changes its velocity all at once, at a keyframe or at
 * the start of a frame, so the whole of that push lies in one substep. Where obstacles can move,
 * the pressure is therefore averaged over each frame, in FIELD_FRAME_PRESSURE. */
#ifndef ENGINE_FLUID_FRAME_PRESSURE_H
#define ENGINE_FLUID_FRAME_PRESSURE_H

#include "engine/fluid/gas.h"

/* Adds the latest substep's pressure to the mean over a frame of this many seconds, if the gas
 * keeps one. The first substep starts it afresh. */
void add_to_frame_pressure(const Gas *gas, double frame, bool starts_frame);

/* From outside a run: sets the mean to the latest substep's pressure, for a gas that has just been
 * given the field. */
void reset_frame_pressure(Gas *gas);

#endif
