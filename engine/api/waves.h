/* The simulation's waves, as the rest of the API sees them. All but the first need it to have them.
 */
#ifndef ENGINE_API_WAVES_H
#define ENGINE_API_WAVES_H

#include "engine/api/sim.h"
#include "engine/fluid/step.h"

/* Refuses to write a field that only waves have if there are none, or only air if there are. */
flue_status check_field_suits_waves(flue_sim *sim, int field);

/* From outside a run: call these before and after a field or the depth is written. */
void prepare_for_new_bed(flue_sim *sim);
void settle_waves_on_bed(flue_sim *sim);

/* Makes the dent of a paint stroke. */
void ripple_with_stroke(flue_sim *sim, const flue_stroke *stroke);

/* gas_substep, for waves. */
double step_waves(flue_sim *sim, FrameClock *clock, flue_stats *stats);

/* Each particle of the kind drops that was born in the last dt lands where it is. */
void land_new_drops(flue_sim *sim, double dt);

/* These refuse an object of a FLUE_KIND_, or a body, that needs air. They serve whether the waves
 * come first or last. */
flue_status check_kind_suits_waves(flue_sim *sim, int32_t kind);
flue_status check_body_suits_waves(flue_sim *sim, const flue_body *def);

#endif
