/* Sums over the whole grid, or over its window if it follows the smoke. In 2D they are for each
 * metre of depth. */
#ifndef TOOLS_LIB_PLAYBACK_TOTALS_H
#define TOOLS_LIB_PLAYBACK_TOTALS_H

#include "tools/lib/playback/play.h"

double field_total(flue_sim *sim, int32_t field);
double field_maximum(flue_sim *sim, int32_t field);

/* Over the cells that are outside solids and liquids. */
double mean_in_air(flue_sim *sim, int32_t field);

/* In m, from the centre of the lowest emitter of fuel to the level below which 99% of the burning
 * is. It is 0 if nothing burns. */
double flame_height(const Play *play);

/* In J, of the air, the liquids and the waves. */
double kinetic_energy(flue_sim *sim);

#endif
