/* What the tests of detail share. */
#ifndef TESTS_ENGINE_DETAILED_H
#define TESTS_ENGINE_DETAILED_H

#include "engine/api/sim.h"
#include "engine/detail/blocks.h"
#include "tests/support.h"

#define FINE_DENSITY (FLUE_FIELD_FINE + FLUE_FIELD_DENSITY)

static inline flue_sim *create_detailed(flue_grid grid, int factor, const flue_settings *settings) {
    DEFAULT(host, host);
    host.threads = 1;
    grid.detail = factor;
    return create(grid, settings, &host);
}

static inline Box cells_of(const flue_view *view) {
    return (Box){.high = {view->count[0], view->count[1], view->count[2]}};
}

static inline double value_at(const flue_view *view, const int at[3]) {
    return view->data ? view->data[at[0] + at[1] * view->stride[1] + at[2] * view->stride[2]] : 0;
}

static inline double total_of(flue_sim *sim, int32_t field) {
    double total = 0;
    OK(flue_total(sim, field, &total));
    return total;
}

#endif
