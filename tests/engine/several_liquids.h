/* Measuring each of several liquids by its level set, through the public calls. */
#ifndef TESTS_ENGINE_SEVERAL_LIQUIDS_H
#define TESTS_ENGINE_SEVERAL_LIQUIDS_H

#include "tests/engine/internals.h"
#include "tests/engine/liquids.h"

static inline Box nodes_of(const flue_view *view) {
    return (Box){.high = {view->count[0], view->count[1], view->count[2]}};
}

static inline double value_in(const flue_view *view, const int at[3]) {
    const int64_t i = at[0] * view->stride[0] + at[1] * view->stride[1] + at[2] * view->stride[2];
    return view->scale * (double)view->data[i];
}

static inline void pour(flue_sim *sim, int32_t number, flue_shape shape) {
    OK(flue_pour(sim, &shape, number, NULL));
}

/* In m^3, or in m^2 in 2D. */
static inline double level_set_volume(flue_sim *sim, int32_t number) {
    const flue_info info = info_of(sim);
    const flue_view distance = own_distance_view(sim, number);
    double cells = 0;
    FOR_BOX (nodes_of(&distance), at) {
        cells += CLAMP(0.5 - value_in(&distance, at) / (double)info.cell_size, 0, 1);
    }
    return cells * pow(info.cell_size, info.dimensions);
}

/* A cell under the surface is in one liquid, and the nearest of them is no deeper than the surface.
 * Where the air is further off, the two nearest meet at the same place. */
static inline void assert_no_gap_or_overlap(flue_sim *sim) {
    const int count = particles_of(sim).liquid_count;
    const flue_view surface = view_of(sim, FLUE_FIELD_LIQUID_DISTANCE);
    const double rounding = 1e-5 * (double)info_of(sim).cell_size;
    flue_view own[FLUE_MAX_LIQUIDS];
    for (int number = 0; number < count; number++) {
        own[number] = own_distance_view(sim, number);
    }
    FOR_BOX (nodes_of(&surface), at) {
        double first = INFINITY;
        double second = INFINITY;
        for (int number = 0; number < count; number++) {
            second = fmin(second, fmax(first, value_in(&own[number], at)));
            first = fmin(first, value_in(&own[number], at));
        }
        const double height = value_in(&surface, at);
        assert_true(second >= 0 && (first < 0) == (height < 0));
        NEAR(first, fmax(height, -second), rounding);
    }
}

#endif
