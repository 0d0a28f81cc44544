/* Obstacles that move through the waves. */
#ifndef ENGINE_WAVES_WAKES_H
#define ENGINE_WAVES_WAKES_H

#include "engine/waves/waves.h"

/* move_solids, which also keeps the water on the side of each obstacle that it was on. */
void move_solids_through_waves(const Waves *waves, const Objects *objects);

#endif
