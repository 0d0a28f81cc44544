/* Seeded scenes that ranks can share: random_scene.h without its bodies. */
#ifndef TESTS_ENGINE_RANDOM_GAS_H
#define TESTS_ENGINE_RANDOM_GAS_H

#include "engine/api/on_ranks.h"
#include "engine/core/numbers.h"
#include "tests/engine/random_scene.h"

static inline flue_grid grid_for_seed(uint64_t *seed) {
    flue_grid grid = random_grid(seed);
    for (int axis = 0; axis < 3; axis++) { /* half the size is quicker, and has thinner slabs */
        grid.cells[axis] = (grid.cells[axis] + 1) / 2;
    }
    return grid;
}

static inline flue_settings with_long_steps(uint64_t *seed, flue_settings settings) {
    settings.flame_speed = sometimes(seed, 2);
    settings.wind[1] = sometimes(seed, 10);
    settings.wind[2] = sometimes(seed, 20);
    settings.advection = pick(seed, 2) ? FLUE_ADVECTION_SPLIT : settings.advection;
    return settings;
}

/* No more than the seed's grid has slices. */
static inline int usable_ranks(uint64_t seed, int wanted) {
    const flue_grid grid = grid_for_seed(&seed);
    return MIN(wanted, grid.cells[grid.cells[2] > 0 ? 2 : 1]);
}

/* Makes up to four random calls, and returns the sum of their statuses. */
static inline uint64_t random_gas_calls(flue_sim *sim, uint64_t *seed) {
    uint64_t statuses = 0;
    for (int calls = pick(seed, 5); calls > 0; calls--) {
        CallArguments args = random_arguments(seed);
        const CallKind kind = random_call_kind(seed);
        args.settings = with_long_steps(seed, args.settings);
        if (kind != CALL_ADD_BODY) {
            statuses += (uint64_t)make_call(sim, seed, kind, &args);
        }
    }
    return statuses;
}

#endif
