/* Taps and drains. */
#ifndef ENGINE_LIQUID_TAPS_H
#define ENGINE_LIQUID_TAPS_H

#include "engine/liquid/liquids.h"

/* Call this in each step, after moving the particles and before sorting them. It appends what the
 * taps give, holds the velocity inside them, and marks what has reached a drain as removed. */
void run_taps_and_drains(Liquids *liquids, LiquidStep step, flue_stats *stats);

/* Whether an object is a tap or a drain that is open at some time between these two. */
bool is_open_between(const Object *object, double from, double to);

/* The speed of the fastest tap that is open between two times, in m/s. */
float fastest_tap(const Liquids *liquids, double from, double to);

#endif
