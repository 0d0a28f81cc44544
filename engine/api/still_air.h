/* Round liquids, air that is still and clean is not simulated, and lends them its velocity. */
#ifndef ENGINE_API_STILL_AIR_H
#define ENGINE_API_STILL_AIR_H

#include "engine/api/sim.h"

/* Whether these settings move air that is still and clean. */
bool settings_move_air(const flue_settings *settings);

/* Before there are liquids: whether the air is anything but still and clean, or will be. */
bool air_is_in_use(const flue_sim *sim);

/* Has the air simulated from now on. Call it before anything moves the air or puts smoke in it. */
flue_status wake_air(flue_sim *sim);

#endif
