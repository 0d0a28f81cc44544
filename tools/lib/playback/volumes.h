/* How much of each liquid a simulation holds. */
#ifndef TOOLS_LIB_PLAYBACK_VOLUMES_H
#define TOOLS_LIB_PLAYBACK_VOLUMES_H

#include <flue/flue.h>

typedef struct LiquidAmount {
    int particles;
    double volume; /* m^3, or m^2 in 2D */
} LiquidAmount;

/* Fills one amount for each liquid, by its number. A volume is the space that the liquid fills on
 * the grid, and not that which its particles stand for, so it shows any compression. */
void measure_liquids(flue_sim *sim, LiquidAmount amounts[FLUE_MAX_LIQUIDS]);

#endif
