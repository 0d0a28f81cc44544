/* Fields as callers see them. */
#ifndef ENGINE_API_VIEWS_H
#define ENGINE_API_VIEWS_H

#include "engine/api/sim.h"

/* Finds the field that a FLUE_FIELD_ names, and refuses an unknown one or a NULL simulation.
 * It also lets the solids catch up, for the caller to read. */
flue_status find_field(flue_sim *sim, int32_t public_id, int *field);

/* The gas's domain, or the fine one if that is where a FLUE_FIELD_ lies. */
const Domain *domain_of(const flue_sim *sim, int32_t public_id);

/* The first is of the gas's domain. The data are NULL if the field is absent. */
flue_view field_view(const flue_sim *sim, int field);
flue_view field_view_in(const flue_sim *sim, const Domain *domain, int field);

/* A view's rows, numbered through all of its planes. An absent field has none. */
static inline int view_row_count(const flue_view *view) {
    return view->data ? view->count[1] * view->count[2] : 0;
}

/* Those of them that this process computes. */
typedef struct RowRange {
    int first, end;
} RowRange;

RowRange own_rows(const Domain *domain, const flue_view *view);

static inline ptrdiff_t view_row_start(const flue_view *view, int row) {
    return (ptrdiff_t)(row % view->count[1] * view->stride[1] +
                       row / view->count[1] * view->stride[2]);
}

#endif
