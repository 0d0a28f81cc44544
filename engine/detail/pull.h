/* What the coarse fields do to the fine ones. */
#ifndef ENGINE_DETAIL_PULL_H
#define ENGINE_DETAIL_PULL_H

#include "engine/detail/blocks.h"

/* Finds the coarse fields' peaks, and from those the fine values that are negligible. */
void measure_coarse_fields(Detail *detail);

/* Thins the smoke and the fuel by the backlog's swelling. */
void dilute_fine_fields(const Detail *detail);

/* The flow that slips past a moving solid draws out some of the emptiness inside it. This fills
 * that in, with the least that the coarse fields have nearby. */
void refill_beside_moving_solids(const Detail *detail);

/* Removes this fraction of the difference between a fine field's means and the coarse field, at
 * scales of several coarse cells, and all of the difference between their totals. The colour goes
 * with the density. */
void pull_fine_field(const Detail *detail, int field, float weight, float dt);

/* Replaces a fine field with the coarse one, interpolated. */
void resample_fine_field(const Detail *detail, int field);

#endif
