/* Liquids by smoothed particle hydrodynamics: the pressure is solved for among the particles, and
 * the grid only sorts them. */
#ifndef ENGINE_SPH_SPH_H
#define ENGINE_SPH_SPH_H

#include "engine/liquid/liquids.h"

typedef struct Sph Sph;

/* Creates it if it is NULL, and makes room for the liquids' capacity, materials and settings. A
 * failure loses nothing. */
flue_status sph_reserve(Sph **sph, Liquids *liquids);
void sph_free(Sph *sph, Memory *memory);

/* From within a run, before a frame. If no particle has a pressure yet, it moves them to where SPH
 * would have them, and keeps their velocities. */
void sph_settle(Sph *sph, Liquids *liquids);

/* For when another method moves the particles, so that they are settled if SPH takes over again. */
void sph_forget_pressure(Liquids *liquids);

/* From within a run: the longest substep, in s. `is_coupled` if there are bodies, or air that
 * moves. */
double sph_longest_step(const Sph *sph, const Liquids *liquids, bool is_coupled);

/* Cuts a substep into shorter steps of its own. */
void sph_step(Sph *sph, Liquids *liquids, LiquidStep substep, flue_stats *stats);

/* From within a run, under either method: fills a number for each particle, as flue_liquid_swirl
 * does. `width` is in degrees. */
void measure_swirl(const Liquids *liquids, float width, float *swirl);

#endif
