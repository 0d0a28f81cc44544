/* The simulation's liquids, as the rest of the API sees them: whichever method runs them. */
#ifndef ENGINE_API_WATER_H
#define ENGINE_API_WATER_H

#include "engine/api/sim.h"

/* Makes room for `capacity` particles, or for as many as before if that is more, and for all that
 * a step needs with the present materials, settings and solids. */
flue_status reserve_liquids(flue_sim *sim, int capacity);
void free_liquids(flue_sim *sim);

/* The same for settings that are about to be set. */
flue_status reserve_liquids_for_settings(flue_sim *sim, const flue_settings *settings);

/* From outside a run: brings the surface up to date, after particles have come or gone. */
void catch_up_with_particles(flue_sim *sim);

/* Pours a liquid in a shape that is in cells. */
flue_status pour_in_shape(flue_sim *sim, const Shape *shape, int32_t number,
                          const float velocity[3]);

flue_status check_liquid_number(flue_sim *sim, int32_t number);

/* From within a run, with the solids where they are at the start of the frame. */
void start_liquid_frame(flue_sim *sim, flue_stats *stats);

/* The longest substep that the liquids allow, in s, in a frame that has this long to go. */
double longest_liquid_substep(const flue_sim *sim, double frame_left);

void step_liquids(flue_sim *sim, LiquidStep step, flue_stats *stats);

#endif
