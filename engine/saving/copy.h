/* A simulation is copied through a checkpoint in memory, so one description of its state serves for
 * both. That checkpoint never leaves the library, so it has no checksum. On ranks each has
 * its own, with only its slab. */
#ifndef ENGINE_SAVING_COPY_H
#define ENGINE_SAVING_COPY_H

#include "engine/api/sim.h"

size_t size_for_copy(flue_sim *sim);

/* Takes the checkpoint's bytes from the simulation's memory. The caller releases them. */
flue_status save_for_copy(flue_sim *sim, void **data, size_t *size);

/* On failure *copy is left as it was. */
flue_status load_copy(const void *data, size_t size, const flue_host *host, const Ranks *ranks,
                      flue_sim **copy, flue_error *error);

#endif
