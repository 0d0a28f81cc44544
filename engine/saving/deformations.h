/* The forms of deforming shapes in a checkpoint. */
#ifndef ENGINE_SAVING_DEFORMATIONS_H
#define ENGINE_SAVING_DEFORMATIONS_H

#include "engine/api/sim.h"
#include "engine/saving/stream.h"

/* One record for each object, and then for each body. They are read once all of those have been
 * added, and the clock has been read. */
void write_deformations(Stream *stream, flue_sim *sim);
flue_status read_deformations(Stream *stream, flue_sim *sim);

#endif
