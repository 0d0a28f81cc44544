/* Split advection of the carried fields, in flux form. */
#ifndef ENGINE_FLUID_TRANSPORT_H
#define ENGINE_FLUID_TRANSPORT_H

#include "engine/fluid/totals.h"
#include "kernels/split.h"

/* What the sweeps note for each row. Nothing in it lasts from one step to the next. */
typedef struct TransportRows {
    FloatRange memory; /* that holds all of the rest */
    BlockMask *occupied, *crossed;
    Ledger ledger;
} TransportRows;

flue_status transport_rows_create(TransportRows *rows, const Domain *domain);
void transport_rows_free(TransportRows *rows, Memory *memory);

/* What advection needs to know of the step that it is a part of. */
typedef struct AdvectionStep {
    float dt;
    float pressure_weight; /* of the old pressure's gradient, that the velocity takes first */
    bool is_odd;           /* in the count of substeps */
    bool solids_move;      /* an obstacle moves in this step, or did in the last */
} AdvectionStep;

/* Advects the carried fields, and lets them decay. Returns the totals that are still to be
 * restored, which while solids move are those of all amounts. */
Totals transport_scalars(Domain *domain, const TransportRows *rows, const flue_settings *settings,
                         AdvectionStep step);

int transport_scratch_count(FieldSet fields);

#endif
