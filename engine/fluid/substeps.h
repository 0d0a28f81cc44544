/* How long a substep may be, so that a result does not depend on the frame rate. */
#ifndef ENGINE_FLUID_SUBSTEPS_H
#define ENGINE_FLUID_SUBSTEPS_H

#include "engine/fluid/gas.h"

/* How many equal substeps to split the rest of a frame into: at least `least`, unless max_cfl is
 * off. The caller takes the first of them, and asks again. Notes its Courant number in `stats`,
 * with a warning if max_substeps is too few.
 */
double substep_count(const Gas *gas, const Objects *objects, const flue_settings *settings,
                     double frame_left, double least, flue_stats *stats);

#endif
