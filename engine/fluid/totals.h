/* Restoring the total of a field that advection or a moving solid has changed. */
#ifndef ENGINE_FLUID_TOTALS_H
#define ENGINE_FLUID_TOTALS_H

#include "engine/fluid/regions.h"
#include "engine/objects/objects.h"

/* What some fields must add up to over the cells. */
typedef struct Totals {
    FieldSet fields;
    double wanted[FIELD_COUNT];
    bool is_for_moving_solids; /* so only the regions of air that those touch may change */
} Totals;

/* Scales each of those fields by one factor, so that none appears where there was none, and an even
 * field stays even. A colour with no total of its own takes the density's factor. */
void restore_totals(const Domain *domain, Regions *regions, const Objects *objects,
                    const Totals *totals);

#endif
