/* Keeps a look ahead continuous in the fields that describe a substep rather than a moment.
 *
 * The flame is the mean rate of burning over the latest substep. As a substep is cut shorter, that
 * tends to the rate at its start, and not to the mean that the substep before it left. A liquid's
 * pressure is an impulse over dt, so in a short substep it is mostly the last solve's error. Each
 * would jump as a substep begins. So for a fraction f of a substep,
 *
 *     flame    = new + (1 - f) (old - burn_rate fuel), with the fuel that was alight at the start
 *     pressure = f new + (1 - f) old
 *
 * The flame's correction stays where it was while the fire moves on, but it is only a few per cent
 * of the flame. A plain blend would show a double image. */
#ifndef ENGINE_API_FADING_H
#define ENGINE_API_FADING_H

#include "engine/api/sim.h"

/* Each array has a float for each of the rank's cells, or is NULL if the simulation lacks that
 * field. */
typedef struct Fading {
    float *flame, *fine_flame, *liquid_pressure;
    float fraction; /* of the substep that was cut; 0 if none was */
} Fading;

/* Free it whether or not this succeeds. */
flue_status fading_create(Fading *fading, flue_sim *sim);
void fading_free(Fading *fading, flue_sim *sim);

/* From within a run: just before the substep that is cut, and once the look ahead is done. */
void fading_begin(Fading *fading, flue_sim *sim, float fraction);
void fading_apply(const Fading *fading, flue_sim *sim);

#endif
