/* Advancing the waves. Call these from within runtime_run. */
#ifndef ENGINE_WAVES_STEP_H
#define ENGINE_WAVES_STEP_H

#include "engine/waves/waves.h"

/* Into how many equal substeps the rest of a frame is cut, for the obstacles' sake. */
double waves_substep_count(const Waves *waves, const Objects *objects,
                           const flue_settings *settings, double time, double frame_left,
                           flue_stats *stats);

/* Follows the objects through the substep that they have just taken, in as many steps as the
 * waves need. */
void waves_substep(const Waves *waves, const Objects *objects, const flue_settings *settings,
                   flue_stats *stats);

#endif
