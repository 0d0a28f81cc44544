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

/* Advects the carried fields for dt, and lets them decay. If solids are about to move, it does not
 * repair the amounts, but returns the totals to restore once they have. */
Totals transport_scalars(Domain *domain, const TransportRows *rows, const flue_settings *settings,
                         float dt, bool solids_move);

int transport_scratch_count(FieldSet fields);

#endif
